<template>
  <div class="sketch" @keydown="press">
    <div class="bar line">
      <button v-if="sketch.agents" class="plain repeats" @click="edit('add_agent', ...freePlace())">Add an agent</button>
      <button class="plain" title="One agent, with no links, groups or events. The other settings stay." @click="edit('start_again')">New drawing</button>
      <span class="help">{{ sketch.agents ? "Drag an agent to move her. Click her, and drag her arrow to a listener to link them." : "" }}</span>
      <b v-for="group in sketch.groups" :key="group.name" class="legend">
        <svg viewBox="-16 -16 32 32" aria-hidden="true"><polygon :points="group.shape" fill="#fff" :stroke="group.colour"></polygon></svg>{{ group.name }}
      </b>
      <button class="strong" @click="$emit('act', 'finish')">Run it</button>
    </div>
    <div ref="paper" class="paper">
      <p v-if="!sketch.agents" class="lead">{{ sketch.too_large }}</p>
      <svg v-else :width="size[0]" :height="size[1]" role="group" aria-label="Drawing" @pointerdown.self="pick(null)" @dblclick.self="edit('add_agent', ...placeOf($event))" @pointermove="drag" @pointerup="drop" @pointercancel="held = null">
        <g v-for="link in sketch.links" :key="link.ends.join()" class="tie" :class="{ picked: is(link.ends) }" role="button" :aria-label="title(link.ends)" @pointerdown="pick(link.ends)">
          <path class="margin" :d="arrow(...link.ends.map(spot))"></path>
          <path :d="arrow(...link.ends.map(spot))"></path>
        </g>
        <g v-if="held && held.linking && held.at" class="tie picked"><path :d="arrow(spot(held.agent), pixels(held.at))"></path></g>
        <g v-for="(agent, number) in sketch.agents" :key="number" class="node" :class="{ picked: is([number]) }" :transform="`translate(${spot(number)})`" role="button" tabindex="0" :aria-label="agent.name" @pointerdown="hold($event, number, false)" @focus="picked = [number]">
          <polygon v-if="sketch.groups[agent.group]" :points="sketch.groups[agent.group].shape" :transform="`scale(${radius / 10})`" :fill="agent.colour" :stroke="sketch.groups[agent.group].colour"></polygon>
          <circle v-else :r="radius" :fill="agent.colour"></circle>
          <text :y="radius + 17">{{ agent.label }}</text>
        </g>
        <g v-if="picked && picked.length === 1 && chosen" class="handle" :transform="`translate(${handle})`" role="img" aria-label="Drag to a listener" @pointerdown="hold($event, picked[0], true)">
          <circle r="13"></circle>
          <path d="M-6 0H6M1 -5L6 0L1 5"></path>
        </g>
      </svg>
    </div>
    <div v-if="sketch.agents" class="values" role="group" aria-label="Her own values">
      <p v-if="!chosen" class="lead">Click an agent or a link to set values. Double-click the paper to add an agent there.</p>
      <div v-else :key="picked.join()">
        <div class="line">
          <h2>{{ title(picked) }}</h2>
          <button class="link" @click="remove">Remove</button>
        </div>
        <button v-if="picked.length === 2" class="plain wide" :disabled="linked(picked[1], picked[0])" @click="edit('connect', picked[1], picked[0])">Link back too</button>
        <fieldset v-else-if="sketch.agents.length > 1">
          <legend>She speaks to</legend>
          <template v-for="(agent, number) in sketch.agents">
            <label v-if="number !== picked[0]" :key="number">
              <input type="checkbox" :checked="linked(picked[0], number)" @click.prevent="edit(linked(picked[0], number) ? 'disconnect' : 'connect', picked[0], number)" /> {{ agent.label }}
            </label>
          </template>
        </fieldset>
        <lagado-field v-for="field in fields" :key="field.key" :field="field" @commit="$emit('act', 'set_value', sketch.picked, field.key, $event)"></lagado-field>
      </div>
    </div>
  </div>
</template>

<script>
const MARGIN = 40;
const inRange = (value) => Math.round(Math.min(Math.max(value, -1), 1) * 1000) / 1000;
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

module.exports = {
  props: ["stage", "panel"],
  data: () => ({
    size: [0, 0],
    picked: null, // [agent] or [speaker, listener]
    held: null, // the agent who is being moved, or linked from
    moved: {}, // places that are on their way to Python
  }),
  computed: {
    sketch: ({ panel }) => panel.sketch,
    pickedInPython: ({ sketch }) => String(sketch.picked),
    radius() {
      return Math.min(18, Math.max(9, Math.min(...this.size) / this.sketch.agents.length));
    },
    chosen() {
      if (!this.picked || !this.sketch.agents) return null;
      return this.picked.length === 1 ? this.sketch.agents[this.picked[0]] : this.sketch.links.find((link) => this.is(link.ends));
    },
    fields() {
      return this.is(this.sketch.picked) ? this.sketch.form : [];
    },
    handle() {
      const [x, y] = this.spot(this.picked[0]);
      return [Math.min(x + this.radius + 10, this.size[0] - 14), Math.max(y - this.radius - 8, 14)];
    },
  },
  watch: {
    sketch() {
      this.moved = {};
    },
    pickedInPython: {
      immediate: true,
      handler() {
        this.picked = this.sketch.picked.length ? this.sketch.picked : null;
      },
    },
    picked(ends) {
      if (String(ends ?? "") !== String(this.sketch.picked)) this.$emit("act", "pick", ends);
    },
  },
  mounted() {
    this.observer = new ResizeObserver(([{ contentRect }]) => (this.size = [contentRect.width, contentRect.height]));
    this.observer.observe(this.$refs.paper);
  },
  beforeDestroy() {
    this.observer.disconnect();
  },
  methods: {
    edit(name, ...rest) {
      this.$emit("act", "draw", name, rest);
    },
    is(ends) {
      return String(this.picked) === String(ends);
    },
    linked(...ends) {
      return this.sketch.links.some((link) => String(link.ends) === String(ends));
    },
    title(ends) {
      return ends.map((number) => this.sketch.agents[number].name).join(" to ");
    },

    pixels(place) {
      return place.map((along, axis) => MARGIN + ((along + 1) / 2) * (this.size[axis] - 2 * MARGIN));
    },
    placeOf(event) {
      const { left, top } = this.$refs.paper.firstElementChild.getBoundingClientRect();
      return [event.clientX - left, event.clientY - top].map((at, axis) => inRange((2 * (at - MARGIN)) / (this.size[axis] - 2 * MARGIN) - 1));
    },
    spot(number) {
      const moving = this.held && !this.held.linking && this.held.agent === number && this.held.at;
      return this.pixels(moving || this.moved[number] || this.sketch.agents[number].place);
    },
    // A little to one side, so that a link back has room.
    arrow(from, to) {
      const length = distance(from, to) || 1;
      const [x, y] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
      const point = (along, aside) => [from[0] + along * x - aside * y, from[1] + along * y + aside * x];
      const tip = length - this.radius - 3;
      return `M${point(this.radius, 6)}L${point(tip, 6)}M${point(tip - 10, 1)}L${point(tip, 6)}L${point(tip - 10, 11)}`;
    },
    // Of the points on two rings, the farthest from everyone.
    freePlace() {
      const points = [0.5, 0.9].flatMap((ring) => Array.from({ length: 32 }, (_, at) => [ring * Math.cos((at * Math.PI) / 16), ring * Math.sin((at * Math.PI) / 16)]));
      const gaps = points.map((point) => Math.min(0.7, ...this.sketch.agents.map((agent) => distance(agent.place, point))));
      return points[gaps.indexOf(Math.max(...gaps))].map(inRange);
    },

    remove() {
      this.edit(this.picked.length === 1 ? "remove_agent" : "disconnect", ...this.picked);
    },
    pick(ends) {
      document.activeElement.closest("input")?.blur(); // What was typed is for whoever was picked until now.
      this.picked = ends;
    },
    hold(event, agent, linking) {
      this.pick([agent]);
      this.held = { agent, linking, from: [event.clientX, event.clientY], at: null };
      event.target.setPointerCapture(event.pointerId);
    },
    drag(event) {
      if (this.held && (this.held.at || distance(this.held.from, [event.clientX, event.clientY]) > 4)) this.held.at = this.placeOf(event);
    },
    drop() {
      const { agent, linking, at } = this.held || {};
      this.held = null;
      if (!at) return;
      if (!linking) return this.move(agent, at);
      const gaps = this.sketch.agents.map((_, number) => distance(this.spot(number), this.pixels(at)));
      const listener = gaps.indexOf(Math.min(...gaps));
      if (listener !== agent && gaps[listener] < this.radius + 20) this.edit("connect", agent, listener);
    },
    move(agent, place) {
      this.$set(this.moved, agent, place);
      this.edit("move", agent, ...place);
    },
    press(event) {
      if (!event.target.closest(".node") || !this.chosen) return;
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (event.key === "Delete" || event.key === "Backspace") this.remove();
      else if (way && this.chosen.place) this.move(this.picked[0], (this.moved[this.picked[0]] || this.chosen.place).map((along, axis) => inRange(along + way[axis] / 20)));
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
  },
};
</script>

<style>
.lagado .sketch { flex: 1; display: grid; grid-template: auto minmax(0, 1fr) / minmax(0, 1fr) 290px; gap: 8px; min-height: 0; }
.lagado .sketch > .bar { grid-column: 1 / -1; gap: 8px; }
.lagado .sketch > .bar span { flex: 1 1 160px; }
.lagado .sketch :is(.paper, .values) { border: 1px solid var(--line); border-radius: 8px; background: #fff; }
.lagado .sketch .paper { position: relative; overflow: hidden; }
.lagado .sketch .paper:last-child { grid-column: 1 / -1; display: grid; place-items: center; padding: 24px; font-size: 16px; text-align: center; }
.lagado .sketch .paper svg { position: absolute; user-select: none; -webkit-user-select: none; touch-action: none; }
.lagado .sketch .tie { fill: none; stroke: #7d8b9b; stroke-width: 2; stroke-linejoin: round; cursor: pointer; }
.lagado .sketch .tie .margin { stroke: transparent; stroke-width: 11; }
.lagado .sketch .tie:is(:hover, .picked) { stroke: var(--ink); stroke-width: 3.5; }
.lagado .sketch .node { outline: none; cursor: grab; }
.lagado .sketch polygon { stroke-width: 3; vector-effect: non-scaling-stroke; }
.lagado .sketch .legend { display: flex; align-items: center; gap: 4px; font-weight: 400; }
.lagado .sketch .legend svg { width: 18px; }
.lagado .sketch .node.picked polygon { stroke-width: 6; }
.lagado .sketch .node.picked circle { stroke: var(--ink); stroke-width: 3; }
.lagado .sketch .node text { fill: var(--ink); stroke: #fff; stroke-width: 4; paint-order: stroke; font-size: 15px; text-anchor: middle; }
.lagado .sketch .handle { fill: var(--accent); stroke: #fff; stroke-width: 2; cursor: crosshair; }
.lagado .sketch .values { padding: 8px 12px; overflow-y: auto; }
.lagado .sketch .values > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
.lagado .sketch .values h2 { flex: 1; overflow-wrap: anywhere; }
.lagado .sketch .field { padding-bottom: 0; }
.lagado .sketch .shape .inputs:not(:has(.preview)) select { grid-column: 1 / 3; }
.lagado .sketch fieldset { display: flex; flex-wrap: wrap; gap: 4px 12px; max-height: 110px; padding: 0; overflow-y: auto; border: 0; }
.lagado .sketch legend { font-weight: 500; }
@container (max-width: 880px) {
  .lagado .sketch { grid-template: auto 340px 1fr / minmax(0, 1fr); }
  .lagado main:has(.sketch) .notice { position: sticky; bottom: 50px; }
}
</style>
