from bnqa.store.work import Wording, record_wording
from bnqa.store.written import add_written, written_id
from bnqa.workspace import Workspace
from tests.support import showcase
from tests.support.annotators import invite
from tests.support.cli import bnqa
from tests.support.seed import add_item, add_label


def test_search_prints_ids_that_show_takes(tmp_path):
    workspace = showcase.fill(Workspace.create(tmp_path, {}), showcase.add_dispute)
    rina, _ = invite(workspace, "Rina")
    with workspace.store.write() as db:
        add_item(db, "-1234", "কবে \x1b[2J[red]\u202e\nখোলে?", showcase.BRIDGE)
        by_chat = {"action": "proposed", "made_by": "model", "author": "chat 243311cc"}
        record_wording(db, Wording(key="w", item_id="-1234", text="কবে?", **by_chat))
        add_label(db, "-1234", showcase.answer_of("১৯৯৮"), author=rina.author)

    def run(*arguments, check=True):
        return bnqa(*arguments, env={"BNQA_WORKSPACE": str(tmp_path)}, check=check)

    first, second = run("search", "কবে", "1998").stdout.splitlines()
    assert first == "-1234\tকবে \\x1b[2J[red]\\u202e\\nখোলে?"
    assert second.startswith("built\t")
    assert run("search", "--person", "rina").stdout == f"{first}\n"
    assert "1 of 2" in run("search", "--limit", 1).stderr
    assert "state must be one of" in run("search", "--state", "x", check=False).stderr

    shown = run("show", "-1234").stdout
    assert run("show", "id:-1234").stdout == shown
    assert "Rina: labelled (answer)\n    answer: ১৯৯৮\n    summary: চার বছর" in shown
    assert "  chat: proposed (verify, model)" in shown
    assert "\x1b" not in shown
    assert "No item has the id 99" in run("show", "99", check=False).stderr


def test_show_says_who_wrote_a_question(tmp_path):
    workspace = showcase.fill(Workspace.create(tmp_path, {}), showcase.add_dispute)
    rina, item = invite(workspace, "Rina")[0], written_id("one")
    with workspace.store.write() as db:
        add_written(db, item, showcase.BRIDGE.id, "এটি কত পুরোনো?", rina.author, 5)
    assert "Rina: wrote (write)\n" in bnqa("show", item, "--workspace", tmp_path).stdout
