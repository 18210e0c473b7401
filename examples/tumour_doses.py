# %% [markdown]
# # Tumours by dose
# Each row counts the animals given one concentration, and those that grew a tumour. If the
# logistic model suits, the groups' empirical logits lie near a line.

# %%
import matplotlib.pyplot as plt

import derive

fit = derive.fit("cbind(tumor, n - tumor) ~ conc", "tumor", family="logistic")
print(fit.including(fit.empirical_logits(), fit.odds_ratios()))

# %% [markdown]
# Half the animals grow a tumour where the log odds are zero.

# %%
intercept, slope = fit.coef
print(f"The median effective concentration is {-intercept / slope:.1f}.")
print(derive.verify("expit(a + b (-a/b)) = 1/2"))

# %%
fit.plot()
plt.show()
