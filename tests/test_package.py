"""What a newcomer meets on `import derive`."""

import pytest

import derive
import numeric


@pytest.mark.parametrize("command", ["list", "show", "mle", "moments"])
def test_a_command_points_to_its_function(command):
    with pytest.raises(AttributeError, match=f"derive {command}") as caught:
        getattr(derive, command)
    function = str(caught.value).split("derive.")[1].split("(")[0]
    assert callable(getattr(derive, function))


@pytest.mark.parametrize("mistake", [lambda: derive.topic("rigde"), lambda: numeric.ols([1], [2])])
def test_jupyter_shows_a_mistake_without_a_traceback(mistake):
    with pytest.raises(ValueError) as caught:
        mistake()
    (shown,) = caught.value._render_traceback_()
    assert shown.endswith(str(caught.value))
