"""Ways of working the studio's Watch page."""

from playwright.sync_api import expect

#: As the camera fits a map.
MARGIN, WIDEST_FIT = 12, 40


def open_run(page, run, view=""):
    page.goto(f"/#/watch/{run.rsplit('/')[-1]}/{view}")
    expect(page.locator(".theatre[data-connected]")).to_be_visible()


def watch(page, web, **start):
    """Start a run, of the lane unless told, and open it."""
    run = web.start(**start)
    open_run(page, run)
    return run


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def click_tile(page, tile, size):
    box = page.get_by_role("application").bounding_box()
    sides = box["width"], box["height"]
    fits = [(side - 2 * MARGIN) / tiles for side, tiles in zip(sides, size, strict=True)]
    x, y = (
        side / 2 + (at + 0.5 - tiles / 2) * min(*fits, WIDEST_FIT)
        for side, at, tiles in zip(sides, tile, size, strict=True)
    )
    page.mouse.click(box["x"] + x, box["y"] + y)


def colours_on_map(page, layer="scenery"):
    """After the next frame: the mean of the green channel, and how many pixels are drawn on."""
    canvas = page.locator(".map canvas").nth(["scenery", "figures"].index(layer))
    return canvas.evaluate("""async (canvas) => {
      await new Promise(requestAnimationFrame);
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let green = 0, painted = 0;
      for (let at = 0; at < data.length; at += 4) { green += data[at + 1]; painted += data[at + 3] > 0; }
      return { brightness: 4 * green / data.length, painted };
    }""")
