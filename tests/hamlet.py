"""A small world in the MAVIS format."""

import json

ROOMS = {
    "en": {
        "Elm House:bedroom": [
            "bed",
            "desk",
            "fridge",
            "toilet",
            "shower",
            "sofa",
            "kiln",
            "window",
        ],
        "The Fox and Hounds Inn:taproom": ["behind the bar counter", "bar customer seating"],
        "Hill School:library": ["library table", "bookshelf"],
        "Hill School:office": ["desk"],
        "Mill Park:green": ["lawn"],
    },
    "zh": {
        "榆树屋:卧室": ["床", "书桌", "冰箱", "厕所", "花洒", "沙发"],
        "狐狸酒馆:大堂": ["吧台后面", "酒吧顾客座位"],
        "山坡学校:图书馆": ["图书馆桌子", "书架"],
        "山坡学校:办公室": ["书桌"],
        "磨坊公园:绿地": ["草坪"],
    },
}


def write_hamlet(folder, *agents, language="en", **files):
    """Each room is a column of the map, and (49, 9) is a wall."""
    tiles, tree = [{"coord": [49, 9], "collision": True}], {}
    for column, (room, objects) in enumerate(ROOMS[language].items()):
        sector, arena = room.split(":")
        tree.setdefault(sector, {})[arena] = objects
        for y in range(10):
            address = [sector, arena, *objects[y : y + 1]]
            tiles.append({"coord": [column * 10, y], "address": address})
    home = ["Hamlet", *next(iter(ROOMS[language])).split(":")]
    spatial = {"address": {"living_area": home}, "tree": {"Hamlet": tree}}
    documents = {"maze.json": {"world": "Hamlet", "size": [10, 50], "tiles": tiles}}
    for number, agent in enumerate(agents or [{}]):
        usual = {"name": f"Agent {number}", "coord": [1, 1], "spatial": spatial}
        documents[f"agents/{number}/agent.json"] = usual | agent
    for name, content in files.items():
        documents["townsfolk.toml" if name == "overlay" else f"{name}.json"] = content
    for name, content in documents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
