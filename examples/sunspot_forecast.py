# %% [markdown]
# # Forecasting sunspots
# The yearly counts rise and fall about every eleven years. Two lags are enough to make a cycle.

# %%
import matplotlib.pyplot as plt

import derive

print(derive.topic("yule-walker", data="sunspots", model="sunspots", order=2))

# %% [markdown]
# The forecasts swing back towards the mean, and their intervals widen.

# %%
fit = derive.fit("sunspots", "sunspots", family="ar", order=2)
print(fit.forecast(6))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
fit.plot("acf", ax=left)
fit.plot("forecast", ax=right)
plt.show()
