import pytest


@pytest.mark.parametrize(
    ("group", "ending"),
    [
        ([], "with every sentence audited."),
        (["branch"], "making it again if it is gone."),
    ],
)
def test_help_gives_each_verb_a_whole_sentence(cli, group, ending):
    listed = " ".join(cli(*group, "--help").out.partition("Commands:")[2].split())
    assert ending in listed
    assert "..." not in listed


def test_a_mistyped_verb_is_told_the_nearest(cli):
    run = cli("verfy", "report.docx")
    assert run.code == 2
    assert "'verify'" in run.err


def test_a_question_without_a_verb_is_given_its_command_and_not_run(cli, project):
    run = cli("Is $HOME safe on NFS?")
    assert (run.code, list(project.iterdir())) == (2, [])
    assert "pathfinder run 'Is $HOME safe on NFS?'" in run.err
