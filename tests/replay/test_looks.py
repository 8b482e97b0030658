import numpy as np
import pytest
from scipy import ndimage

from ballhound.replay.sources import Live, recorded
from ballhound.replay.stretch import whole_life
from sim.view.camera import Camera
from sim.view.meshes import menagerie_go2


def test_a_shadow_lies_under_the_ball_in_one_piece(opengl, run, ball_pixels):
    source = recorded(run, whole_life(run))
    qpos, at = source.at(10).qpos, source.model.joint("ball").qposadr[0]
    qpos[at : at + 3] = 1, 0, 0.3
    camera = Camera(source.model, 640, 480)
    picture = camera.picture(qpos)
    camera.close()
    rows, columns = np.nonzero(ball_pixels(picture))
    below = picture[rows.max() + 5 :, columns.min() - 20 : columns.max() + 20, 1]
    shade = below < 0.75 * np.median(below)
    assert ndimage.label(shade)[1] == ndimage.label(~shade)[1] == 1
    assert 0.2 < shade.sum() / len(rows) < 1


def test_menageries_meshes_dress_a_replay_and_not_the_physics(run, tmp_path, monkeypatch):
    """A stand-in with the layout of Menagerie's folder, since the real one is a download."""
    pytest.importorskip("mujoco_menagerie")
    (assets := tmp_path / "unitree_go2/assets").mkdir(parents=True)
    (assets / "base_0.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4"
    )
    (assets.parent / "go2.xml").write_text(
        """<mujoco><compiler meshdir="assets"/><asset><mesh file="base_0.obj"/>
        <material name="red" rgba="1 0 0 1"/></asset><worldbody><body name="base">
        <geom type="mesh" mesh="base_0" material="red" group="2"/></body></worldbody></mujoco>"""
    )
    monkeypatch.setenv("MENAGERIE_ROOT", str(tmp_path))
    monkeypatch.setattr("sim.simulation.menagerie_go2", menagerie_go2.__wrapped__)
    live = Live.frozen(run)
    shown, lived = live.model, live.life.simulation.model
    on_base = (shown.geom_bodyid == shown.body("base").id) & (shown.geom_group == 2)
    assert shown.geom_rgba[on_base].tolist() == [[1, 0, 0, 1]]
    assert (shown.nq, shown.nmesh) == (lived.nq, lived.nmesh + 1)
