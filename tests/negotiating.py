"""Ways of working the studio's Negotiate page."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.press("Enter")


def field(page, label):
    return page.get_by_label(label, exact=True)


def open_config(page, web, config):
    """Start a simulation, open it, and return its id."""
    id_ = web.do("/sim/create", **config)["simulation_id"]
    page.goto(f"/#/negotiate/{id_}")
    return id_
