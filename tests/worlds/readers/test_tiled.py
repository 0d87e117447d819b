import base64
import gzip
import json
import tracemalloc
import zlib

import numpy as np
import pytest
import zstd

import townsfolk as tf

WALLS = np.array([[1, 0, 0, 1], [0, 0, 7, 0], [1, 1, 0, 0]], "<u4")
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def csv(ids):
    return ",\n".join(",".join(map(str, row)) for row in ids)


def layer(name="Walls", ids=WALLS):
    return f'<layer name="{name}"><data encoding="csv">\n{csv(ids)}\n</data></layer>'


def packed_layer(compression, packed):
    data = f'<data encoding="base64" compression="{compression}">'
    return f'<layer name="Walls">{data}\n {base64.b64encode(packed).decode()}\n</data></layer>'


@pytest.fixture
def tmx(tmp_path):
    def write(body, **attributes):
        header = {"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10} | attributes
        path = tmp_path / "map.tmx"
        path.write_text(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f"<map {' '.join(f'{key}={str(value)!r}' for key, value in header.items())}>\n"
            f'<tileset firstgid="1" source="not here.tsx"/>\n{body}\n</map>\n',
            encoding="utf-8",
        )
        return path

    return write


@pytest.fixture
def objects(tmx):
    def load(*items, offset=""):
        group = f'<objectgroup name="Places" {offset}>{"".join(items)}</objectgroup>'
        return tf.load_map(tmx(layer(ids=np.zeros((10, 10), int)) + group, width=10, height=10))

    return load


def box(name, x, y, width, height, extra="", inside=""):
    size = f'x="{x}" y="{y}" width="{width}" height="{height}"'
    return f'<object id="1" name="{name}" {size} {extra}>{inside}</object>'


def refusal(path, **options):
    with pytest.raises(tf.TownsfolkError) as caught:
        tf.load_map(path, **options)
    assert {problem.file for problem in caught.value.problems} == {str(path)}
    return caught.value.problems[0]


@pytest.mark.parametrize("compression", PACKERS)
def test_every_encoding_gives_the_same_walls(tmx, compression):
    body = packed_layer(compression, PACKERS[compression](WALLS.tobytes()))
    assert tf.load_map(tmx(body)).blocked.tolist() == (WALLS > 0).tolist()


def test_a_map_saved_on_windows(tmx):
    path = tmx(layer(" COLLISIONS "))
    saved = path.with_name("MAP2.TMX")
    saved.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert tf.load_map(saved).blocked.tolist() == (WALLS > 0).tolist()


def test_json_with_groups_and_objects(tmp_path):
    walls = {"type": "tilelayer", "name": "walls", "data": WALLS.ravel().tolist()}
    shed = {"name": "仓库", "x": 10, "y": 0, "width": 20, "height": 10}
    layers = [{"type": "group", "layers": [walls, {"type": "objectgroup", "objects": [shed]}]}]
    document = {"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "layers": layers}
    (tmp_path / "map.json").write_text(json.dumps(document), encoding="utf-8-sig")
    grid = tf.load_map(tmp_path / "map.json")
    assert grid.blocked.tolist() == (WALLS > 0).tolist()
    assert [(place.address, place.area) for place in grid.places] == [("仓库", (1, 0, 2, 1))]


def test_collisions_come_before_walls_and_a_name_before_both(tmx):
    path = tmx(layer("Wall") + f'<group name="g">{layer("Collision", WALLS // 7)}</group>')
    assert tf.load_map(path).blocked.sum() == 1
    assert tf.load_map(path, walls="g").blocked.sum() == 1
    assert tf.load_map(path, walls="wall").blocked.sum() == 5


def test_without_a_wall_layer_the_layers_are_listed(tmx):
    path = tmx(layer("Grass") + layer("Rocks"))
    assert "'Grass', 'Rocks'" in refusal(path).mend
    assert refusal(path, walls="Rock").mend == "Did you mean 'Rocks'?"


def test_walls_drawn_as_objects(tmx):
    grid = tf.load_map(tmx(f'<objectgroup name="walls">{box("w", 10, 0, 10, 20)}</objectgroup>'))
    assert np.argwhere(grid.blocked).tolist() == [[0, 1], [1, 1]]
    assert grid.places == []


def test_the_top_left_chunk_is_the_origin(tmx):
    chunks = (
        '<chunk x="-2" y="-2" width="2" height="2">1,0,0,0</chunk>'
        '<chunk x="2" y="0" width="2" height="2">0,0,0,1</chunk>'
    )
    body = f'<layer name="walls"><data encoding="csv">{chunks}</data></layer>'
    places = f"<objectgroup>{box('Well', 0, 0, 10, 10)}</objectgroup>"
    grid = tf.load_map(tmx(body + places, infinite=1))
    assert grid.blocked.shape == (4, 6)
    assert np.argwhere(grid.blocked).tolist() == [[0, 0], [3, 5]]
    assert grid.address_at(2, 2) == ("Well",)


def test_objects_nest_by_containment_or_by_name(objects):
    grid = objects(
        box("bed", 10, 10, 10, 20),
        box("Inn", 0, 0, 60, 60),
        box("attic", 0, 0, 30, 30),
        box("Inn : yard : pump", 80, 80, 10, 10),
        box("", 70, 0, 10, 10),
        box("bell", 55, 55, 0, 0, inside="<point/>"),
    )
    assert grid.address_at(1, 2) == ("Inn", "attic", "bed")
    assert grid.address_at(2, 2) == ("Inn", "attic")
    assert grid.address_at(4, 4) == ("Inn",)
    assert grid.address_at(8, 8) == ("Inn", "yard", "pump")
    assert grid.address_at(7, 0) == ()
    assert [place.address for place in grid.places if place.object] == ["Inn:bell"]


@pytest.mark.parametrize(
    ("item", "tiles"),
    [
        (box("it", 20, 30, 10, 20, 'gid="3"'), [(2, 1), (2, 2)]),
        (box("it", 20, 20, 20, 10, 'rotation="90"'), [(1, 2), (1, 3)]),
        (
            box("it", 0, 0, 0, 0, inside='<polygon points="0,0 22,0 0,22"/>'),
            [(0, 0), (0, 1), (1, 0)],
        ),
        (box("it", 0, 0, 30, 10, inside="<ellipse/>"), [(0, 0), (1, 0), (2, 0)]),
        (box("it", 90, -50, 500, 60), [(9, 0)]),
        (box("it", 0, 0, 30, 30, inside="<text>A label</text>"), []),
    ],
)
def test_the_tiles_of_each_shape(objects, item, tiles):
    grid = objects(item)
    assert [(x, y) for x in range(10) for y in range(10) if grid.address_at(x, y)] == tiles


def test_templates_and_layer_offsets(objects, tmp_path):
    template = '<template><object name="stall" width="20" height="10"/></template>'
    (tmp_path / "stall.tx").write_text(template)
    grid = objects('<object id="1" template="stall.tx" x="0" y="0"/>', offset='offsetx="30"')
    assert [(place.address, place.area) for place in grid.places] == [("stall", (3, 0, 2, 1))]
    with pytest.raises(tf.TownsfolkError, match=r"gone\.tx: there is no such file"):
        objects('<object id="1" template="gone.tx" x="0" y="0"/>')


def test_painted_places_ignore_flip_flags(tmx):
    sectors, arenas, things = np.zeros((3, 3, 4), int)
    sectors[:, :2], arenas[0, :2], things[0, 0], things[2, 0] = 5, 6, 0xE0000000 + 9, 9
    path = tmx(layer() + layer("S", sectors) + layer("A", arenas) + layer("O", things))
    painted = {"sectors": "S", "arenas": "A", "objects": "O", "names": {5: "Mill", 6: "loft"}}
    assert "tile 9, at (0, 0)" in refusal(path, painted=painted).message
    painted["names"][9] = "sack"
    grid = tf.load_map(path, painted=painted)
    assert [grid.address_at(0, y) for y in range(3)] == [
        ("Mill", "loft", "sack"),
        ("Mill",),
        ("Mill", "sack"),
    ]


@pytest.mark.parametrize(
    ("body", "attributes", "field", "words"),
    [
        (layer(ids=WALLS[:2]), {}, "layer 'Walls'.data", "it has 8 tiles"),
        (layer(ids=[["1", "x"]]), {}, "layer 'Walls'.data", "cannot be read"),
        ('<layer name="Walls"><data><tile/></data></layer>', {}, "layer 'Walls'", "save it again"),
        (
            packed_layer("zlib", zlib.compress(bytes(48))[:-5]),
            {},
            "layer 'Walls'.data",
            "cut short",
        ),
        (packed_layer("zstd", zstd.compress(bytes(48)) * 2), {}, "layer 'Walls'.data", "one whole"),
        (packed_layer("lzma", b"abc"), {}, "layer 'Walls'.data", "'lzma'"),
        (layer(), {"orientation": "isometric"}, "orientation", "orthogonal"),
        (layer(), {"width": "wide"}, "width", "whole number"),
        (layer(), {"tilewidth": 0}, "tilewidth", "greater than 0"),
        (
            layer() + '<objectgroup name="P"><object/></objectgroup>',
            {},
            "layer 'P'.objects[0]",
            "'x'",
        ),
        ('<group name="g">' * 99 + "</group>" * 99, {}, "group 'g'", "nested deeper"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_broken_map_names_the_field(tmx, body, attributes, field, words):
    problem = refusal(tmx(body, **attributes))
    assert problem.field == field
    assert words in str(problem)


def test_a_map_cut_short_anywhere_is_refused(tmx):
    path = tmx(layer())
    whole = path.read_bytes().rstrip()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        assert "not valid XML" in refusal(path).message


@pytest.mark.parametrize("kind", ["size", "chunks", "zlib", "gzip", "zstd"])
def test_an_oversized_map_is_refused_before_memory_is_spent(tmx, kind):
    if kind == "size":
        path = tmx(layer(), width=8193, height=8192)
    elif kind == "chunks":
        far = "".join(f'<chunk x="{n}" y="{n}" width="1" height="1">1</chunk>' for n in (0, 9000))
        path = tmx(f'<layer name="walls"><data encoding="csv">{far}</data></layer>', infinite=1)
    else:
        path = tmx(packed_layer(kind, PACKERS[kind](bytes(20_000_000))))
    refusal(path)
    tracemalloc.start()
    problem = refusal(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "8,192" in problem.message or "inflate" in problem.message
    assert peak < 2_000_000
