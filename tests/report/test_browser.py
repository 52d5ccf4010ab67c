"""The page as Chromium lays it out, with no network."""

import html
import json
import re
import shutil
import subprocess

import pytest

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium")

MEASURE = """<pre id="found"></pre><script>
const views = [...document.querySelectorAll("iframe")];
onload = () => found.textContent = JSON.stringify(views.map(f => {
  const page = f.contentDocument, all = query => [...page.querySelectorAll(query)];
  const map = page.querySelector(".map").getBoundingClientRect();
  const isOnMap = box => box.width > 3 && box.left >= map.left && box.right <= map.right
    && box.top >= map.top && box.bottom <= map.bottom;
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    dots: all(".map circle").filter(dot => isOnMap(dot.getBoundingClientRect())).length,
    colors: new Set(all(".map circle").map(dot => f.contentWindow.getComputedStyle(dot).fill)).size,
    curve: page.querySelector("polyline.expected").getBoundingClientRect().width,
    intruders: all("img, script, #in, [src]").length + (window.ran || 0),
    requests: f.contentWindow.performance.getEntriesByType("resource").length,
    title: page.querySelector("h1").textContent,
    note: page.querySelector("#notes li").textContent,
  };
}));
</script>"""


def test_the_page_fits_draws_and_keeps_text_as_text(case, tmp_path):
    frames = [
        f'<iframe width="{width}" srcdoc="{html.escape(case.page)}"></iframe>'
        for width in (1200, 360)
    ]
    # The notebook's frame, opened to the measuring script.
    frames.append(case.report._repr_html_().replace("sandbox", 'sandbox="allow-same-origin"', 1))
    harness = tmp_path / "harness.html"
    harness.write_text('<meta charset="utf-8">' + "".join(frames) + MEASURE, "utf-8")
    command = [
        *(BROWSER, "--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path}"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *("--dump-dom", harness.as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    measures = json.loads(html.unescape(re.search('<pre id="found">(.*?)</pre>', dom)[1]))
    assert len(measures) == 3
    for measure in measures:
        assert measure.pop("curve") > 50
        assert measure == {
            **{"overflow": 0, "dots": 240, "colors": 2, "intruders": 0, "requests": 0},
            "title": f"Labels for \u201c{case.hostile[1]}\u201d",
            "note": case.hostile[0],
        }
