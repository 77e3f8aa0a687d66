<template>
  <div class="lagado-frame">
    <div ref="root" class="lagado" :class="{ whole: whole_page, presenting: presented, bare: panel && !panel.form }" :aria-busy="String(!!waiting || !stage)" tabindex="-1" @pointerdown.capture="(pointing = true), (entered = null)" @click.capture="ignoreSecondClick" @click="releaseFocus" @change="releaseFocus">
      <lagado-connection v-if="whole_page" @back="act('reconnect')"></lagado-connection>
      <template v-if="stage && panel">
        <header>
          <h1>Lagado</h1>
          <nav aria-label="Views">
            <button v-for="[view, label] in panel.views" :key="view" :aria-current="stage.view === view && 'page'" @click="stopAnd('show', view)">{{ label }}</button>
          </nav>
          <span class="luck">{{ stage.luck }}</span>
          <button v-if="panel.form" class="plain repeats" @click="stopAnd('reseed')">New seed</button>
          <button class="plain repeats" :title="`Undo ${panel.undo || ''} (Ctrl+Z)`" :disabled="!panel.undo" @click="stopAnd('undo')">Undo</button>
        </header>

        <main>
          <div v-if="stage.speed" class="bar transport repeats">
            <button class="strong play" title="Space" @click="toggle">{{ playing || ticking ? "Pause" : "Play" }}</button>
            <button class="plain" title="←" @click="stopAnd('advance', -1)">Back</button>
            <button class="plain" title="→" @click="stopAnd('advance', 1)">Step</button>
            <button class="plain" title="Home" @click="stopAnd('seek', 0)">Reset</button>
            <span class="clock"><b>{{ stage.unit || "Step" }} {{ stage.step }}</b> of {{ stage.length }}</span>
            <span class="time">
              <input type="range" aria-label="Time" min="0" :max="stage.length" :value="sought === null ? stage.step : sought" @input="seek(+$event.target.value)" />
              <i v-for="([step, text], at) in panel.event_marks" :key="at" :title="`Step ${step}: ${text}`" :style="{ '--at': step / stage.length }"></i>
            </span>
            <select v-model.number="speed" aria-label="Speed" title="Speed">
              <option v-for="rate in [1, 2, 4, 10, 25]" :key="rate" :value="rate">{{ rate }} a second</option>
              <option :value="0">Top speed</option>
            </select>
            <label title="Tells apart credences that have all but reached 0 or 1"><input type="checkbox" :checked="stage.log" @change="act('rescale', $event.target.checked)" /> Log-odds</label>
          </div>
          <component :is="'lagado-' + stage.component" v-if="stage.component && !presentedText" :key="stage.view" :stage="stage" :panel="panel" @act="stopAnd" @replay="replay"></component>
          <lagado-events v-for="[side, events] in panel.event_rows" :key="side" :side="side" :events="events" :tests="panel.event_tests" @act="stopAnd"></lagado-events>
          <p v-if="notice" class="notice" :class="{ bad: notice.bad }" :role="notice.bad ? 'alert' : 'status'">
            <span>{{ notice.text }}</span>
            <button class="link" @click="notice = null">Dismiss</button>
          </p>
          <p v-for="(fault, at) in stage.faults" :key="fault" class="notice bad" role="alert">
            <span>{{ fault }}</span>
            <button v-if="panel.has_misfits && at === stage.faults.length - 1" class="link" @click="stopAnd('drop_misfits')">Drop it from B</button>
          </p>
          <lagado-table v-if="panel.table && panel.table.sheets" :key="JSON.stringify(panel.table.sheets)" :table="panel.table" @act="stopAnd"></lagado-table>
          <div v-if="panel.headings" class="headings">
            <h2 v-for="side in bothSides ? 'ab' : 'b'" :key="side" :title="heading(side)">
              <b class="tag">{{ panel.side_names["ab".indexOf(side)] || "B" }}</b>
              <span>{{ heading(side) }}</span>
              <button v-if="panel.compares_a_and_b" class="link" @click="turnTo(side, 'Settings')">Change {{ side.toUpperCase() }}</button>
              <button v-else-if="!bothSides" class="link" @click="act('turn_to', 'a')">Show side A</button>
            </h2>
          </div>
          <div v-if="presentedText" class="large presentable">
            <div class="tools"><button class="shrink" aria-label="Back to all charts" title="Back to all charts (Esc)" @click="enlarged = null"></button></div>
            <template v-if="presented === 'story'">
              <h2>{{ stage.story.title }}</h2>
              <lagado-reports :story="stage.story"></lagado-reports>
            </template>
            <ol v-else aria-label="The model">
              <li v-for="sentence in panel.model" :key="sentence">{{ sentence }}</li>
            </ol>
          </div>
          <div v-else-if="slots" class="charts" :class="stage.view" @pointerdown="press" @pointerup="pick">
            <lagado-chart v-for="chart in charts" :key="chart.slot" :name="chart.slot" :drawing="chart.drawing" :menu="chart.menu && panel.menus[chart.menu]" :shortcut="kinds.indexOf(kind(chart.slot)) + 1" :presented="!!presented" @resize="measure" @present="present(kind(chart.slot))" @act="act"></lagado-chart>
          </div>
        </main>

        <aside v-if="panel.form" :class="{ raised }">
          <nav aria-label="Panels">
            <button v-for="name in ['Lessons', 'Settings', 'Agent', 'Share']" :key="name" :aria-current="String(panelName === name)" @click="choosePanel(name)">{{ name }}</button>
            <button class="close" aria-label="Close the panel" @click="raised = false">×</button>
          </nav>
          <div v-if="panel.has_b && panelName !== 'Lessons'" class="sides" role="group" aria-label="Which side">
            <button v-for="side in 'ab'" :key="side" :aria-pressed="String(panel.side === side)" @click="act('turn_to', side)">Side {{ side.toUpperCase() }}</button>
          </div>
          <div class="panel" :key="panelName + panel.opens">
            <lagado-lessons v-if="panelName === 'Lessons'" :panel="panel" @act="stopAnd" @present="present"></lagado-lessons>
            <lagado-settings v-if="panelName === 'Settings'" :panel="panel" @act="stopAnd"></lagado-settings>
            <lagado-agent v-if="panelName === 'Agent'" :names="panel.names" :story="stage.story" @act="act" @present="present">
              <lagado-reach-in v-if="panel.event_rows && !stage.batch" :names="panel.names" :story="stage.story" :speaker.sync="speaker" :open.sync="reaching" @act="stopAnd"></lagado-reach-in>
            </lagado-agent>
            <lagado-share v-if="panelName === 'Share'" :panel="panel" :whole="whole_page" :slots="slots" @act="act" @upload="upload" @figure="saveFigure"></lagado-share>
          </div>
        </aside>
      </template>
    </div>
  </div>
</template>

<script>
// What the tab keeps for a reload. A browser may refuse, and then only the link is left.
function keep(name, value) {
  try {
    sessionStorage.setItem("lagado-" + name, value);
  } catch {}
}
function kept(name) {
  try {
    return sessionStorage.getItem("lagado-" + name) || "";
  } catch {
    return "";
  }
}

module.exports = {
  data: () => ({
    stage: null,
    panel: null,
    notice: null,
    panelName: "Lessons",
    raised: false, // On a phone, the panel is a sheet over the foot of the charts.
    enlarged: null, // the kind of chart, or "story" or "model", that was asked to fill the screen
    speaker: null, // at the far end of the selected link
    reaching: false, // Reach in is unfolded.
    pointing: false, // The latest input came from a pointer, not from the keyboard.
    entered: null, // the control in which Enter was the latest key
    speed: 4,
    playing: false,
    ticking: false, // A step that Play asked for is on its way.
    waiting: null, // the ticket of the latest request, until it is answered
    sought: null, // where the time slider is held
  }),
  computed: {
    slots() {
      return this.stage.charts.map((chart) => chart.slot).join(" ");
    },
    kinds() {
      return [...new Set(this.slots.split(" ").map(this.kind))];
    },
    presented() {
      return this.stage && (this.presentedText || this.kinds.includes(this.enlarged)) && this.enlarged;
    },
    presentedText() {
      return this.enlarged === "model" || (this.enlarged === "story" && !!this.stage.story);
    },
    charts() {
      return this.stage.charts.filter((chart) => !this.presented || this.kind(chart.slot) === this.presented);
    },
    bothSides() {
      return this.panel.side_names?.length;
    },
  },
  watch: {
    "stage.speed"(speed) {
      if (speed && speed !== this.usualSpeed) this.speed = this.usualSpeed = speed;
    },
    "stage.view"() {
      this.enlarged = null;
    },
  },
  created() {
    // ipyvue gives the parts only to this one, and they use each other too.
    for (const name in this.$options.components) {
      if (name.startsWith("lagado-")) this.$options._base.component(name, this.$options.components[name]);
    }
  },
  mounted() {
    // On the window, keys still arrive after the button that had the focus has gone.
    this.keyboard = this.whole_page ? window : this.$refs.root;
    this.keyboard.addEventListener("keydown", this.shortcut);
    if (!this.whole_page) return this.act("open", "");
    window.addEventListener("hashchange", this.follow);
    this.$refs.root.focus();
    this.arrive([location.origin + location.pathname, kept("room")]);
    // The bare address starts afresh, unless it is bare because the settings were too large for a link.
    const link = location.hash.slice(1);
    this.act("open", link, link || !kept("link") ? kept("saved") : "", +kept("step"));
  },
  beforeDestroy() {
    this.keyboard.removeEventListener("keydown", this.shortcut);
    window.removeEventListener("hashchange", this.follow);
    clearTimeout(this.timer);
    clearTimeout(this.roomTimer);
  },
  methods: {
    act(...message) {
      this.send(message);
    },
    send(message, buffers) {
      this.waiting = 1 + Math.random();
      this.request([this.waiting, ...message], buffers);
    },
    stopAnd(...message) {
      this.playing = false;
      this.act(...message);
    },
    follow() {
      this.stopAnd("open", location.hash.slice(1));
    },
    jupyter_reply(ticket, { stage, panel, file, notice, saved }) {
      if (ticket === this.waiting) this.waiting = null;
      if (!stage) {
        this.playing = this.ticking = false;
        this.sought = null;
        this.notice = { bad: true, text: "That failed on the server, whose log says why." };
        return;
      }
      this.stage = Object.freeze(stage);
      if (panel) this.panel = Object.freeze(panel);
      if (panel) this.checkRoom();
      if (this.whole_page) this.remember(saved);
      if (notice || (notice === null && ticket !== this.poll)) this.notice = notice;
      if (notice && notice.bad) this.playing = false;
      if (file) this.save(file.name, new Blob([file.text]));
      if (!this.waiting) this.carryOn();
    },
    // Whichever view is shown, the tab keeps a copy of its class room: see classroom/host.py.
    checkRoom() {
      if (this.roomVersion) this.update_room_copy(this.roomVersion);
    },
    jupyter_room_copy(version, text, askAgain) {
      if (text) keep("room", text);
      this.roomVersion = version;
      clearTimeout(this.roomTimer);
      if (askAgain) this.roomTimer = setTimeout(this.checkRoom, 500);
    },
    remember(saved) {
      keep("step", this.stage.step || 0);
      if (!saved) return;
      keep("saved", saved);
      keep("link", this.panel.link);
      history.replaceState(history.state, "", "#" + this.panel.link);
    },
    // The next request waits for the last one's reply, so a slow machine is never buried in frames.
    carryOn() {
      clearTimeout(this.timer);
      this.ticking = false;
      const { step, length, refresh_after } = this.stage;
      if (this.sought !== null && Math.min(this.sought, length) !== step) return this.act("seek", this.sought);
      this.sought = null;
      if (step >= length) this.playing = false;
      if (refresh_after) this.timer = setTimeout(this.refresh, refresh_after);
      if (!this.playing) return;
      // Python works out the next step while the browser paints this one, but gets no further ahead.
      const pause = this.speed && this.ticked + 1000 / this.speed - performance.now();
      if (pause > 0) this.timer = setTimeout(this.tick, pause);
      else if (this.unpainted) requestAnimationFrame(this.tick);
      else this.tick();
      this.unpainted = true;
      requestAnimationFrame(() => (this.unpainted = false));
    },
    // Nobody asked for it, so its reply leaves any notice standing.
    refresh() {
      this.act("refresh");
      this.poll = this.waiting;
    },
    tick() {
      if (!this.playing || this.waiting) return;
      this.ticking = true;
      this.ticked = performance.now();
      this.act("advance", 1);
    },
    toggle() {
      this.playing = !this.playing;
      this.ticked = performance.now();
      if (this.playing && this.stage.step >= this.stage.length) this.act("seek", 0);
      else this.tick();
    },
    seek(step) {
      this.playing = false;
      this.sought = step;
      if (!this.waiting) this.carryOn();
    },
    replay(trial) {
      this.act("replay", trial);
      this.playing = true;
      this.ticked = performance.now();
    },
    // During Play a mark is redrawn between the press and the release, and so never gets a click.
    press(event) {
      const figure = event.target.closest("figure");
      this.pressed = figure && !event.button && { ...event.target.dataset, slot: figure.dataset.name };
    },
    pick({ pointerType }) {
      const { agent, speaker, trial, cell, slot } = this.pressed || {};
      this.pressed = null;
      if (trial) this.replay(+trial);
      if (cell) this.act("use_cell", +cell);
      if (agent) {
        // A finger's click comes after its release, and would land on a sheet that had already risen.
        const side = this.panel.compares_a_and_b ? slot.slice(-1) : this.panel.side;
        if (pointerType === "touch") setTimeout(this.turnTo, 100, side, "Agent");
        else this.turnTo(side, "Agent");
        this.speaker = speaker ? +speaker : null;
        this.act("select", +agent);
      }
    },
    choosePanel(name) {
      this.raised = !this.raised || this.panelName !== name;
      this.panelName = name;
    },
    turnTo(side, name) {
      if (side !== this.panel.side) this.act("turn_to", side);
      this.panelName = name;
      this.raised = true;
    },
    heading(side) {
      return this.panel.headings["ab".indexOf(side)];
    },
    kind(slot) {
      return slot.split("-")[1];
    },
    present(kind) {
      this.enlarged = kind === this.presented ? null : kind;
    },
    // A control that was worked by pointer gives the focus back, so that Space plays and does not work it again.
    releaseFocus({ type, target }) {
      const worked = target.closest(type === "change" ? "select" : "button, summary, [type=checkbox], [type=range]");
      const moved = document.activeElement.matches("input[type=text], textarea");
      if (this.pointing && worked && !moved) this.$refs.root.focus({ preventScroll: true });
    },
    // A double click would do the thing twice, or land on the button that has moved up in its place.
    ignoreSecondClick(event) {
      if (event.detail < 2 || !event.target.closest("button") || event.target.closest(".repeats")) return;
      event.stopPropagation();
      this.releaseFocus(event);
    },
    shortcut(event) {
      const { key } = event;
      this.pointing = false;
      // Straight after Enter has worked a control, Space plays. Refused text is still being typed.
      if (key === " " && event.target === this.entered && !event.target.matches("[aria-invalid=true]")) this.$refs.root.focus({ preventScroll: true });
      const target = document.activeElement;
      this.entered = key === "Enter" && !target.matches("textarea") && target;
      if (!this.stage || event.altKey || target.closest("input:not([type=range], [type=checkbox]), select, textarea")) return;
      const moves = { ArrowRight: ["advance", 1], ArrowLeft: ["advance", -1], Home: ["seek", 0], End: ["seek", this.stage.length] };
      if (event.ctrlKey || event.metaKey) {
        if (key !== "z") return;
        this.stopAnd("undo");
      } else if (this.kinds[key - 1]) this.present(this.kinds[key - 1]);
      else if (key === "Escape" && this.presented) this.enlarged = null;
      else if (!this.stage.speed) return;
      else if (key === " " && !target.closest("button, summary, [type=checkbox]")) this.toggle();
      else if (key in moves && !target.closest("[type=range]")) this.stopAnd(...moves[key]);
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
    // Python draws each chart for the space that the layout gave it. Drawn smaller and stretched, its text grows.
    measure() {
      const { clientWidth, clientHeight } = this.$refs.root;
      const sizes = {};
      for (const figure of this.$el.querySelectorAll("figure[data-name]")) {
        const space = [figure.clientWidth, figure.clientHeight];
        const zoom = Math.max(1, this.presented ? Math.min(space[0] / 380, space[1] / 320) : Math.min(clientWidth / 1366, clientHeight / 768));
        figure.style.setProperty("--zoom", zoom);
        sizes[figure.dataset.name] = space.map((length) => Math.min(Math.max(Math.round(length / zoom), 80), 4000));
      }
      if (this.sizes !== (this.sizes = JSON.stringify(sizes))) this.act("resize", sizes);
    },
    async upload(file, isAgentTable) {
      this.playing = false;
      // One byte past the cap is enough for Python to refuse it.
      const data = await file.slice(0, this.panel.upload_bytes + 1).arrayBuffer();
      this.send(["upload", file.name, isAgentTable], [data]);
    },
    async saveFigure(slot, format) {
      const svg = new XMLSerializer().serializeToString(this.$el.querySelector(`[data-name="${slot}"] > svg`));
      const drawing = new Blob([svg], { type: "image/svg+xml" });
      if (format === "svg") return this.save(slot + ".svg", drawing);
      const image = new Image();
      image.src = URL.createObjectURL(drawing);
      await image.decode();
      const canvas = new OffscreenCanvas(3 * image.width, 3 * image.height);
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      URL.revokeObjectURL(image.src);
      this.save(slot + ".png", await canvas.convertToBlob());
    },
    save(name, blob) {
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
  },
};
</script>
