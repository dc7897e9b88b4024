"""Reading the address of a remote."""

import pytest

from pathfinder.branches.machines import ssh
from pathfinder.core.errors import Refusal


def test_an_address_is_a_host_and_perhaps_a_path():
    assert ssh.parse("me@gpu.lab") == ("me@gpu.lab", None)
    assert ssh.parse("gpu:~/my code:2") == ("gpu", "~/my code:2")


@pytest.mark.parametrize("address", ["", "-oBatchMode=no", "a b", "a;b", "$(id)", ":path"])
def test_anything_else_is_no_address(address):
    with pytest.raises(Refusal, match="is not a host"):
        ssh.parse(address)
