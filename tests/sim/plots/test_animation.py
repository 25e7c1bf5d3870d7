import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image, ImageSequence

from pcl_sim import simulate, snapshots, trajectory
from pcl_sim.plots import animate, plot_domination_history, plot_graph, plot_territories, save_figure
from pcl_sim.plots.scene import Scene
from pcl_theory import Model, Rules
from tests.examples import path

HOMELESS = Model(nx.path_graph(4), {}, starts=[0, 0, 3])


def area(polygon):
    x, y = polygon.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize(
    "model",
    [
        path(delta=1),
        HOMELESS.replace(delta=1),
        path(delta=1, rules=Rules(teams="shared")).replace(labels={0: "a", 1: "b", 4: "a"}),
    ],
)
def test_each_picture_shows_its_states_levels_particles_energies_and_jumps(model):
    states = trajectory(model, 12, seed=0)
    assert any(any(state.exhausted) for state in states[:-1])
    scene = Scene(states, None, None)
    for step, state in enumerate(states[1:], 1):
        scene.show(step)
        levels = [state.team_domination(v, label) for v in model.unlabelled for label in model.classes]
        shares = [area(piece.vertices) / (np.pi * scene.radius**2) for piece in scene.pies.get_paths()]
        assert shares == pytest.approx(levels, abs=0.01)
        gaps = np.linalg.norm(scene.particles.get_offsets()[:, None] - scene.places, axis=2)
        assert tuple(gaps.argmin(axis=1)) == state.sites
        assert [bar.get_height() for bar in scene.bars] == pytest.approx(state.energies)
        assert tuple(arrow.get_linestyle() == "--" for arrow in scene.arrows) == states[step - 1].exhausted


def test_a_gif_has_a_frame_a_step_and_needs_no_outside_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = animate(iter(trajectory(path(), 3, seed=0)), fps=4)
    run.save(tmp_path / "small.gif", dpi=50)
    save_figure(run, tmp_path / "run.gif")
    for name, size in (("small.gif", (320, 220)), ("run.gif", (640, 440))):
        with Image.open(tmp_path / name) as gif:
            assert (gif.n_frames, gif.size, gif.info["duration"]) == (4, size, 250)


@pytest.mark.parametrize("fps", [30, 34, 49, 50])
def test_a_gif_plays_at_its_rate(tmp_path, fps):
    animate(trajectory(path(2), 9, seed=0), fps=fps).save(tmp_path / "run.gif", dpi=40)
    with Image.open(tmp_path / "run.gif") as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert min(delays) >= 20 and sum(delays) == pytest.approx(10_000 / fps, abs=5)


def test_the_gifs_frames_are_what_matplotlib_draws():
    run = animate(trajectory(path(delta=1), 3, seed=0))
    *_, last = run._frames(range(4), None)
    canvas = pyplot.gcf().canvas
    run.event_source, run._draw_was_started = None, True
    canvas.mpl_disconnect(run._first_draw_id)  # or drawing starts it from step 0
    canvas.draw()
    gaps = np.abs(np.asarray(canvas.buffer_rgba())[..., :3].astype(int) - np.asarray(last))
    assert (gaps.max(axis=2) > 60).sum() < 200  # a few edges are covered in another order


def test_a_notebook_gets_a_player_and_no_still_copy():
    html = animate(trajectory(Model([[0]], {0: r"$\nosuch$"}), 1, seed=0))._repr_html_()
    assert html.count("data:image/png") == 2
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("states", "options", "message"),
    [
        (lambda: path(), {}, "states of a run"),
        (list, {}, "states of a run"),
        (lambda: trajectory(path(), 0) * 1002, {}, "up to 1,000 steps"),
        (lambda: trajectory(path(), 0) + trajectory(path(4), 0), {}, "one model"),
        (lambda: trajectory(path(), 0), {"fps": 0}, "fps"),
        (lambda: trajectory(path(), 0), {"positions": {}}, "every vertex"),
    ],
)
def test_bad_arguments_open_no_figure(states, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        animate(states(), **options)
    assert not pyplot.get_fignums()


def test_the_other_plots_of_particles_without_homes():
    history = snapshots(HOMELESS, [0, 2], runs=5, seed=0)
    first, _, _, last = plot_territories(history)[0].collections[1].get_facecolors()[:, :3]
    assert (list(first), list(last) != [1, 1, 1]) == ([1, 1, 1], True)  # two particles tie on vertex 0
    assert plot_domination_history(history).lines[2].get_label() == "2 on all vertices"
    assert plot_graph(simulate(HOMELESS, 2, runs=5)).get_legend().texts[2].get_text() == "particle 2"
