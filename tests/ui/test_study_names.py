from itertools import permutations

from firemap.ui.study_names import fitting, named


def test_names_do_not_depend_on_the_order_of_the_folders(tmp_path):
    expected = {name: tmp_path / name for name in ("a/x/bc", "b/x/bc", "y/bc", "bc-2")}
    for folders in permutations([*expected.values(), tmp_path / "bc-2"]):
        assert named(folders) == expected


def test_a_long_name_outlives_its_namesake(tmp_path):
    assert fitting("2025/bc", [tmp_path / "2025/bc", tmp_path / "chile"]) == [tmp_path / "2025/bc"]
