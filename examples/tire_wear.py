# %% [markdown]
# # Tire wear
# How fast does a tread wear down? Derive the least-squares line, work it out on nine
# measurements, check the residuals, and mend the model.

# %%
import matplotlib.pyplot as plt

import derive

print(derive.topic("sse-minimization", data="tire", model="depth ~ mileage"))

# %% [markdown]
# The line explains most of the variation. But its residuals are not noise: they bend.

# %%
line = derive.fit("depth ~ mileage", "tire")
print(line.including(line.diagnostics(), line.residual_tests()))

# %% [markdown]
# If each mile takes a share of the tread that is left, the logarithm of the depth is linear.

# %%
curve = derive.fit("log(depth) ~ mileage", "tire")
print(curve)

_, (before, after) = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
line.plot("residuals", ax=before).set_title("depth")
curve.plot("residuals", ax=after).set_title("log(depth)")
plt.show()
