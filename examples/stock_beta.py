# %% [markdown]
# # A stock's beta
# Beta is the slope of a stock's returns on the market's. These sixty months are simulated.

# %%
import derive

fit = derive.fit("stock ~ market", "returns")
print(fit.including(fit.confidence_intervals()))

# %% [markdown]
# Finance books write beta in two other ways. Both are the same number.

# %%
print(derive.verify("b_1 = s_xy/s_x^2 = r s_y/s_x"))

# %% [markdown]
# Real returns have heavy tails. Can the 95% interval still be trusted?

# %%
alpha, beta = fit.coef
truth = {"beta_0": alpha, "beta_1": beta, "sigma": fit.sigma, "x": range(-30, 30)}
print(derive.simulate("b_1", values=truth, errors="heavy-tailed", coverage=0.95))
