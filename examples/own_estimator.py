# %% [markdown]
# # Your own estimator
# Suppose that a tread's depth falls with the square root of the mileage. Type the model, and
# its estimators are derived and then run.

# %%
import derive

derivation = derive.least_squares("y_i = a + b sqrt(x_i)")
print(derivation)

# %%
estimate = derivation.lambdify()
print(estimate({"x": [0, 4, 16, 25], "y": [394, 330, 229, 175]}))

# %% [markdown]
# Here is a cheaper slope for a straight line: join the first point to the last. It is unbiased
# too, but least squares has the smaller variance.

# %%
rival = "T = (y_n - y_1)/(x_n - x_1)"
print(derive.verify("E[T] = beta_1", let=rival, context="simple"))
print(derive.simulate("T", let=rival, context="simple", n=12))
print(f"Least squares has variance {derive.simulate('b_1', n=12).derived_variance:.4f}.")
