"""Moving AI files and maze.json."""

import json

import pytest

import townsfolk as tf
from townsfolk.worlds.readers.movingai import read_routes

MAP = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSW.O\n"


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def fields(read, path):
    with pytest.raises(tf.TownsfolkError) as caught:
        read(path)
    assert {problem.file for problem in caught.value.problems} == {str(path)}
    return [problem.field for problem in caught.value.problems]


@pytest.mark.parametrize(
    "text", [MAP, "\ufeff" + MAP.replace("\n", " \r\n") + "\r\n", MAP.upper(), MAP.rstrip()]
)
def test_moving_ai_walls(tmp_path, text):
    grid = tf.load_map(write(tmp_path, "a.map", text))
    assert grid.blocked.astype(int).tolist() == [[0, 0, 1, 1], [0, 1, 0, 1]]


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("", ["map"]),
        (MAP[:-7], ["line 5", "height"]),
        (MAP.replace("width 4", "width four"), ["width"]),
        (MAP.replace("height 2\n", ""), ["height"]),
        (MAP.replace("width 4", "width 9000000000"), ["width and height"]),
    ],
)
def test_a_broken_moving_ai_map(tmp_path, text, wrong):
    assert fields(tf.load_map, write(tmp_path, "a.map", text)) == wrong


def test_scenario_lines(tmp_path):
    good = "version 1\r\n0\tmy maps/a.map\t4\t2\t0\t1\t1\t0\t2.5\r\n\r\n"
    routes = read_routes(write(tmp_path, "a.scen", good))
    assert [column.tolist() for column in routes] == [[[0, 1]], [[1, 0]], [2.5]]
    bad = good + "0 a.map 4 2 0\n0 a.map 4 2 0 0 9 0 9\n0 a.map 4 2 0 0 1 0 far\n"
    wrong = fields(read_routes, write(tmp_path, "b.scen", bad))
    assert wrong == ["line 4", "line 5", "line 6.length"]


def test_a_maze_is_height_first_and_its_last_entry_counts(tmp_path):
    tiles = [
        {"coord": [2, 0], "collision": True, "address": ["Old"]},
        {"coord": [2, 0], "address": [" Barn ", "loft"]},
        {"coord": [0, 1], "collision": True, "colour": "red"},
    ]
    grid = tf.load_map(write(tmp_path, "maze.json", json.dumps({"size": [2, 3], "tiles": tiles})))
    assert grid.blocked.astype(int).tolist() == [[0, 0, 0], [1, 0, 0]]
    assert [place.address for place in grid.places] == ["Barn:loft"]
    assert grid.address_at(2, 0) == ("Barn", "loft")
    with pytest.raises(tf.TownsfolkError, match="outside the map"):
        grid.address_at(-1, 0)


@pytest.mark.parametrize(
    ("maze", "wrong"),
    [
        ({}, ["size", "tiles"]),
        ({"size": [10**6, 10**6], "tiles": []}, ["size"]),
        ({"size": [2, 3], "tiles": [{"coord": [0, 2]}]}, ["tiles[0].coord"]),
        ({"size": [2, 3], "tiles": [7, {"coord": "here"}]}, ["tiles[0]", "tiles[1].coord"]),
    ],
)
def test_a_broken_maze(tmp_path, maze, wrong):
    assert fields(tf.load_map, write(tmp_path, "maze.json", json.dumps(maze))) == wrong


def test_other_files_and_options_are_refused(tmp_path):
    with pytest.raises(tf.TownsfolkError, match="Give a Tiled map"):
        tf.load_map(write(tmp_path, "a.png", ""))
    with pytest.raises(tf.TownsfolkError, match="only a Tiled map has layers"):
        tf.load_map(write(tmp_path, "a.map", MAP), walls="Walls")
