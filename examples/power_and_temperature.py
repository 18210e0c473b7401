# %% [markdown]
# # Power against temperature
# Does a straight line describe the use of power, or does it take a parabola?

# %%
import matplotlib.pyplot as plt

import derive

parabola = derive.fit("kwatts ~ temp + I(temp^2)", "kwatts")
print(parabola.including(parabola.compare("kwatts ~ temp")))

# %% [markdown]
# A parabola is still linear in its coefficients, so three normal equations give it.

# %%
print(derive.topic("polynomial"))

# %%
parabola.plot()
plt.show()
