# %% [markdown]
# # Hours of study, and passing
# Twenty students sit an exam. The likelihood has no closed-form maximum, so Newton's method
# climbs to it.

# %%
import matplotlib.pyplot as plt

import derive

print(derive.topic("logistic", data="hours", model="passed ~ hours"))

# %% [markdown]
# Each further hour multiplies the odds of passing by the same factor.

# %%
fit = derive.fit("passed ~ hours", "hours", family="logistic")
print(fit.including(fit.odds_ratios(), fit.predict({"hours": [1, 2, 3, 4, 5]})))

# %%
fit.plot()
plt.show()
