import shutil

import pytest
from msgspec.structs import replace

from bnqa.errors import UserError
from tasks.release.diff import Changes, diff
from tasks.release.manifest import read_manifest, write_manifest
from tasks.release.read import read_rows
from tests.support.releases import rewrite, rows_of


def test_rows_added_removed_changed_and_moved(sound_release, folder):
    (fair,) = rows_of(folder, "qa", "test")

    def change(rows):
        by_id = {row["id"]: row for row in rows}
        by_id["fort"]["id"] = "new"
        by_id["poet"].update(confidence=0.5, answers={"text": ["১"], "answer_start": [28]})
        rows.append(fair)

    rewrite(folder, "qa", "train", change)
    rewrite(folder, "qa", "test", list.clear)
    found = diff(sound_release, folder)
    changed = {"fair": ["split"], "poet": ["confidence", "answers"]}
    assert found["qa"] == Changes(["new"], ["fort"], changed, unchanged=2)
    assert found["sd-qbsum"] == Changes(unchanged=4)


def test_a_config_that_only_one_release_has(sound_release, folder):
    manifest = read_manifest(folder)
    write_manifest(folder, replace(manifest, counts={"qa": manifest.counts["qa"]}))
    shutil.rmtree(folder / "qa-generated")
    assert diff(sound_release, folder)["qa-generated"] == Changes(removed=["made"])
    assert diff(folder, sound_release)["qa-generated"] == Changes(added=["made"])


def test_reading_names_what_a_release_does_have(sound_release):
    with pytest.raises(
        UserError, match=r"no config squad\. It has: qa, sd-qbsum, md-qbsum, qa-human"
    ):
        read_rows(sound_release, "squad")
    with pytest.raises(UserError, match=r"no split validation\. It has: train, test"):
        read_rows(sound_release, "sd-qbsum", "validation")
