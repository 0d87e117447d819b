const [ROUNDS, LATER_ROUNDS, GOLDEN_ANGLE, GRAVITY] = [300, 12, 2.39996, 0.9];

/**
 * Places ids so that those who are tied lie close. `places` maps an id to [x, y] and is changed in
 * place: those already in it move only a little, so that a graph stays steady as it is drawn again.
 * `ties` is [[id, id, strength from 0 to 1]].
 */
export function settle(places, ids, ties) {
  const fresh = ids.some((id) => !places.has(id));
  ids.forEach((id, index) => {
    const [radius, angle] = [Math.sqrt(index + 1), index * GOLDEN_ANGLE];
    if (!places.has(id)) places.set(id, [radius * Math.cos(angle), radius * Math.sin(angle)]);
  });
  for (let left = fresh ? ROUNDS : LATER_ROUNDS; left > 0; left--) {
    const forces = new Map(ids.map((id) => [id, places.get(id).map((along) => -GRAVITY * along)]));
    const push = (id, other, strengthAt) => {
      const [[x, y], [otherX, otherY]] = [places.get(id), places.get(other)];
      const distance = Math.hypot(x - otherX, y - otherY) || 1;
      const strength = strengthAt(distance) / distance;
      forces.get(id)[0] += (x - otherX) * strength;
      forces.get(id)[1] += (y - otherY) * strength;
    };
    for (const id of ids) for (const other of ids) push(id, other, (distance) => 1 / distance + 1.5 / distance ** 3);
    for (const [a, b, strength] of ties) {
      push(a, b, (distance) => -strength * distance);
      push(b, a, (distance) => -strength * distance);
    }
    for (const [id, force] of forces) {
      const stride = Math.min(0.05, (0.4 * left) / ROUNDS / (Math.hypot(...force) || 1));
      places.set(id, places.get(id).map((along, axis) => along + force[axis] * stride));
    }
  }
}
