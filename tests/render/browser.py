"""Loading a page in headless Chromium, and reporting what went wrong there."""

import html
import json
import os
import re
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --enable-logging=stderr --virtual-time-budget=5000 "
    "--dump-dom"
)
# Under this policy a request for anything outside the file is stopped, and logged as an error.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:"
_HARNESS = """<!DOCTYPE html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; script-src 'unsafe-inline'">
{frames}
<script>
onload = async () => {{
  const found = [];
  for (const frame of document.querySelectorAll("iframe")) {{
    const page = frame.contentDocument, root = page.documentElement;
    const formulas = [...page.querySelectorAll(".formula")];
    const visible = () => formulas.filter(f => f.offsetHeight).length;
    const folded = visible();
    await page.fonts.ready;
    page.querySelectorAll("summary").forEach(summary => summary.click());
    found.push({{
      overflow: root.scrollWidth - root.clientWidth,
      scrolling: formulas.some(f => f.scrollWidth > f.clientWidth + 2),
      unfolded: visible() - folded,
      fonts: [...page.fonts].map(font => font.status),
    }});
  }}
  document.body.textContent = "REPORT" + JSON.stringify(found) + "END";
}};
</script>"""


def load(markup, folder, widths=(340, 1100)):
    """The console's messages, and what was measured at each width."""
    frames = "".join(
        f'<iframe width="{w}" srcdoc="{html.escape(markup)}"></iframe>' for w in widths
    )
    harness = folder / "harness.html"
    harness.write_text(_HARNESS.format(policy=_POLICY, frames=frames), encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile = f"--user-data-dir={folder / 'profile'}"
    command = [CHROMIUM, *_FLAGS.split(), *as_root, profile, harness.as_uri()]
    run = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)
    console = [line for line in run.stderr.splitlines() if ":CONSOLE" in line]
    return console, json.loads(re.search(r"REPORT(\[.*\])END", run.stdout)[1])
