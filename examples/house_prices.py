# %% [markdown]
# # House prices
# Larger houses have more rooms. Does the number of rooms say anything about the price that the
# size has not said already?

# %%
import derive

print(derive.correlate("house"))

# %%
both = derive.fit("price ~ size + rooms", "house")
print(both.including(both.collinearity(), both.compare("price ~ size")))

# %% [markdown]
# The coefficient of rooms compares houses of one size. This is why:

# %%
print(derive.topic("partial-regression"))

# %% [markdown]
# One house's price is far less certain than the mean price of all such houses.

# %%
print(both.predict({"size": [2000, 2500], "rooms": 4}))
