// Dragging, pinching, the wheel and the keys, turned into moves of a camera.

export const ZOOM_STEP = 1.5;
const [KEY_PIXELS, CLICK_PIXELS, WHEEL_RATE] = [40, 5, 0.0018];
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

/**
 * `pick` and `hover` get a point on the screen. `panned` is called when the user moves the map.
 * While `brush()` gives one, one pointer draws with it: {move(x, y), end(), cancel()}. Two fingers still move the map.
 */
export function listen(canvas, camera, { pick, hover, panned, changed, brush = () => null }) {
  const pointers = new Map();
  let travelled = 0;
  let stroke = null;
  const on = (type, handle) => canvas.addEventListener(type, handle, { passive: false });

  on("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    stroke?.cancel();
    stroke = pointers.size === 1 && event.button === 0 ? brush() : null;
    stroke?.move(event.offsetX, event.offsetY);
    changed();
  });
  on("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.has(pointerId)) return hover(x, y);
    const [oldX, oldY] = pointers.get(pointerId);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - oldX, y - oldY);
    if (stroke) return changed(stroke.move(x, y));
    if (travelled < CLICK_PIXELS) return undefined;
    if (other) {
      const apart = (left, top) => Math.hypot(left - other[0], top - other[1]) || 1;
      camera.zoom(apart(x, y) / apart(oldX, oldY), ...other);
    } else {
      camera.pan(oldX - x, oldY - y);
    }
    panned();
    return changed();
  });
  on("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (stroke) changed(stroke.end());
    else if (travelled < CLICK_PIXELS) pick(event.offsetX, event.offsetY);
    stroke = null;
  });
  on("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    changed(stroke?.cancel());
    stroke = null;
  });
  on("pointerleave", () => hover(NaN, NaN));
  on("wheel", (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * WHEEL_RATE), event.offsetX, event.offsetY);
    changed();
  });
  on("keydown", (event) => {
    const { key } = event;
    const centre = [camera.width / 2, camera.height / 2];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (PANS[key]) {
      camera.pan(...PANS[key].map((way) => way * (event.shiftKey ? camera.scale : KEY_PIXELS)));
      panned();
    } else if (ZOOMS[key]) camera.zoom(ZOOMS[key]);
    else if (key === "0") {
      camera.fit();
      panned();
    } else if (key === "Enter" && brush()) {
      brush().move(...centre);
      brush().end();
    } else if (key === "Enter") pick(...centre);
    else return;
    event.preventDefault();
    hover(...centre);
    changed();
  });
}
