from numba import njit

from streamer.cli import compiling


def test_a_command_names_what_it_compiles_and_is_silent_once_that_is_done(monkeypatch, capsys):
    monkeypatch.setattr(compiling, "_FIRST_SECONDS", 0)
    command = compiling.with_progress(njit(lambda: None))
    command()
    assert f"compiling {__name__}, for the first run only" in capsys.readouterr().err
    command()
    assert capsys.readouterr() == ("", "")
