"""Play in a browser, through MuJoCo's web viewer. It serves loopback only."""

import mujoco
from mujoco.studio import launch_web, messages, plugin, ux, viewer_protocol
from mujoco.studio.app import inputs
from mujoco.studio.dear_imgui import dear_imgui as imgui

from ballhound.replay.login import requiring_secret
from ballhound.replay.player import Player
from ballhound_core.errors import InputError
from sim.view.scene import Scene

DISTANCE = 5.0  # m, from which a ball 3 m off is in view
KEYS = {
    "space": imgui.Key.Space,
    "up": imgui.Key.UpArrow,
    "down": imgui.Key.DownArrow,
    "left": imgui.Key.LeftArrow,
    "right": imgui.Key.RightArrow,
    "home": imgui.Key.Home,
    "end": imgui.Key.End,
}


class Controls(plugin.ViewerPlugin):
    """Runs on the viewer's thread."""

    def __init__(self, player: Player, scene: Scene) -> None:
        self.readings: dict[str, str] = {}
        self._player, self._scene, self._mouse = player, scene, ux.UxState()

    @messages.handler
    def on_model(self, _: messages.PostModelEvent) -> None:
        """A camera that we moved would refuse the browser's own moves, so this one tracks."""
        camera = self.viewer.camera
        self._scene.set_up(camera)
        camera.type, camera.distance = mujoco.mjtCamera.mjCAMERA_TRACKING, DISTANCE
        camera.trackbodyid = self.viewer.model.body("base").id
        if self._player.live:
            self.viewer.perturb.select = max(self._scene.ball, 0)

    @messages.handler
    def on_update(self, _: messages.UpdateEvent) -> None:
        for name, key in KEYS.items():
            if imgui.IsKeyChordPressed(key):
                self._player.requests.put(name)
        if self._player.live:
            view = self.viewer
            scene = (view.model, view.data, view.camera, view.vis_options)
            inputs.handle_mouse_events(*scene, view.perturb, self._mouse, move_camera=False)
            self._player.drag(view.perturb)

    @messages.handler
    def on_gui(self, _: messages.BuildGuiEvent) -> None:
        player, flags = self._player, imgui.WindowFlags
        imgui.SetNextWindowPos(imgui.Vec2(8, 8), imgui.Cond.Once)
        imgui.Begin("Ballhound", flags=int(flags.AlwaysAutoResize) | int(flags.NoNavInputs))
        for table in (self.readings, player.help()):
            imgui.TextUnformatted("\n".join(f"{name}: {text}" for name, text in table.items()))
            imgui.Separator()
        if not player.live:
            first, last = player.stretch
            share = (player.position - first) / max(last - first, 1)
            moved, share = imgui.SliderFloat("##seek", share, 0.0, 1.0, "")
            if moved:
                player.requests.put(round(first + share * (last - first)))
        imgui.End()


def play_in_browser(player: Player, port: int) -> None:
    scene = Scene(player.source.model)
    controls = Controls(player, scene)
    config = viewer_protocol.ViewerConfig("Ballhound", gfx="web", http_port=port, private=True)
    try:
        with requiring_secret(), launch_web.launch(config, plugins=[controls]) as viewer:
            for moment in player.play(viewer.is_running):
                scene.pose(moment.qpos)
                controls.readings = moment.readings() | player.status()
                viewer.sync(scene.model, scene.data)
    except RuntimeError as error:
        raise InputError(f"the web viewer stopped: {error}") from None
