# %% [markdown]
# # Finding the slips in a page of notes
# Run this in its own folder. `notes.md` has two slips: can you see them before `derive` does?

# %%
from pathlib import Path

import derive

notes = Path("notes.md")
print(notes.read_text(encoding="utf-8"))

# %%
print(derive.check(notes))
