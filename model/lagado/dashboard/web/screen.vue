<template>
  <div class="lagado-frame">
    <div class="lagado" :class="{ whole: whole_page }" :aria-busy="String(!!waiting || !stage)" tabindex="-1" @keydown="shortcut">
      <lagado-connection v-if="whole_page" @back="act('refresh')"></lagado-connection>
      <template v-if="stage && panel">
        <header>
          <h1>Lagado</h1>
          <nav aria-label="Views">
            <button v-for="(label, view) in views" :key="view" :aria-current="stage.view === view && 'page'" @click="stopAnd('show', view)">{{ label }}</button>
          </nav>
          <span class="luck">{{ panel.luck }}</span>
          <button class="plain" @click="stopAnd('reseed')">New seed</button>
        </header>

        <main>
          <lagado-batch v-if="stage.batch" :view="stage.view" :batch="stage.batch" :controls="panel.experiments" @act="act" @replay="replay"></lagado-batch>
          <div v-else class="bar transport">
            <button class="strong play" @click="toggle">{{ playing || ticking ? "Pause" : "Play" }}</button>
            <button class="plain" @click="stopAnd('advance', -1)">Back</button>
            <button class="plain" @click="stopAnd('advance', 1)">Step</button>
            <button class="plain" @click="stopAnd('seek', 0)">Reset</button>
            <span class="clock"><b>Step {{ stage.step }}</b> of {{ stage.length }}</span>
            <input class="time" type="range" aria-label="Time" min="0" :max="stage.length" :value="sought === null ? stage.step : sought" @input="seek(+$event.target.value)" />
            <label>Speed
              <select v-model.number="speed" aria-label="Speed">
                <option v-for="rate in [1, 2, 4, 10, 25]" :key="rate" :value="rate">{{ rate }} a second</option>
                <option :value="0">Top speed</option>
              </select>
            </label>
            <label title="Tells apart credences that have all but reached 0 or 1"><input type="checkbox" :checked="stage.log" @change="act('rescale', $event.target.checked)" /> Log-odds</label>
          </div>
          <p v-if="notice" class="notice" :class="{ bad: notice.bad }" :role="notice.bad ? 'alert' : 'status'">
            <span>{{ notice.text }}</span>
            <button class="link" @click="notice = null">Dismiss</button>
          </p>
          <div class="charts" :class="stage.view" @click="pick">
            <h2 v-for="(heading, at) in panel.headings" :key="at" :class="'heading-' + 'ab'[at]" :title="heading">
              <b>{{ "AB"[at] }}</b>
              <span>{{ heading }}</span>
              <button class="link" @click="turnTo('ab'[at], 'Settings')">Change {{ "AB"[at] }}</button>
            </h2>
            <lagado-chart v-for="chart in stage.charts" :key="chart.slot" :name="chart.slot" :drawing="chart.drawing" @resize="measure"></lagado-chart>
          </div>
        </main>

        <aside :class="{ raised }">
          <nav aria-label="Panels">
            <button v-for="name in ['Lessons', 'Settings', 'Agent', 'Share']" :key="name" :aria-current="String(tab === name)" @click="choosePanel(name)">{{ name }}</button>
          </nav>
          <div v-if="panel.headings && tab !== 'Lessons'" class="sides" role="group" aria-label="Which side">
            <button v-for="side in 'ab'" :key="side" :aria-pressed="String(panel.side === side)" @click="act('turn_to', side)">Side {{ side.toUpperCase() }}</button>
          </div>
          <div class="panel" :key="tab + (stage.view === 'reader')">
            <lagado-lessons v-if="tab === 'Lessons'" :panel="panel" @act="stopAnd"></lagado-lessons>
            <lagado-settings v-if="tab === 'Settings'" :form="panel.form" @act="stopAnd"></lagado-settings>
            <lagado-agent v-if="tab === 'Agent'" :names="panel.names" :story="stage.story" @act="act"></lagado-agent>
            <lagado-share v-if="tab === 'Share'" :panel="panel" :whole="whole_page" :view="stage.view" :slots="slots" @act="act" @upload="upload" @figure="saveFigure"></lagado-share>
          </div>
        </aside>
      </template>
    </div>
  </div>
</template>

<script>
module.exports = {
  data: () => ({
    views: { society: "Society", compare: "Compare", typical: "Is it typical?", sweep: "Sweep", reader: "Readers" },
    stage: null,
    panel: null,
    notice: null,
    tab: "Lessons",
    raised: false, // On a phone, the panel is a sheet over the foot of the charts.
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
  },
  watch: {
    "stage.view"(view, before) {
      // A reader's run is hundreds of steps long.
      if (view === "reader") this.speed = 25;
      else if (before === "reader") this.speed = 4;
    },
  },
  mounted() {
    this.follow();
    if (this.whole_page) {
      window.addEventListener("hashchange", this.follow);
      this.$el.firstChild.focus();
    }
  },
  beforeDestroy() {
    window.removeEventListener("hashchange", this.follow);
    clearTimeout(this.timer);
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
      this.stopAnd("open", this.whole_page ? location.hash.slice(1) : "");
    },
    jupyter_reply(ticket, { stage, panel, file, notice }) {
      if (ticket === this.waiting) this.waiting = null;
      if (!stage) {
        this.playing = this.ticking = false;
        this.sought = null;
        this.notice = { bad: true, text: "That failed on the server, whose log says why." };
        return;
      }
      this.stage = Object.freeze(stage);
      if (panel) {
        this.panel = Object.freeze(panel);
        if (this.whole_page) history.replaceState(history.state, "", "#" + panel.link);
      }
      if (notice !== undefined) this.notice = notice;
      if (file) this.save(file.name, new Blob([file.text]));
      if (!this.waiting) this.carryOn();
    },
    // The next request waits for the last one's reply, so a slow machine is never buried in frames.
    carryOn() {
      clearTimeout(this.timer);
      this.ticking = false;
      const { step, length, batch } = this.stage;
      if (this.sought !== null && Math.min(this.sought, length) !== step) return this.act("seek", this.sought);
      this.sought = null;
      if (step >= length) this.playing = false;
      if (batch && batch.running) this.timer = setTimeout(() => this.act("refresh"), 150);
      if (!this.playing) return;
      // Python works out the next step while the browser paints this one, but gets no further ahead.
      const pause = this.speed && this.ticked + 1000 / this.speed - performance.now();
      if (pause > 0) this.timer = setTimeout(this.tick, pause);
      else if (this.unpainted) requestAnimationFrame(this.tick);
      else this.tick();
      this.unpainted = true;
      requestAnimationFrame(() => (this.unpainted = false));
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
    pick(event) {
      const { agent, trial, cell } = event.target.dataset;
      if (trial) this.replay(+trial);
      if (cell) this.act("use_cell", +cell);
      if (agent) {
        this.turnTo(event.target.closest("figure").dataset.name.endsWith("-b") ? "b" : "a", "Agent");
        this.act("select", +agent);
      }
    },
    choosePanel(tab) {
      this.raised = !this.raised || this.tab !== tab;
      this.tab = tab;
    },
    turnTo(side, tab) {
      if (side !== this.panel.side) this.act("turn_to", side);
      this.tab = tab;
      this.raised = true;
    },
    shortcut(event) {
      const typing = event.target.closest("input, select, textarea");
      if (typing || event.ctrlKey || event.metaKey || event.altKey || !this.stage || this.stage.batch) return;
      if (event.key === " " && !event.target.closest("button, summary")) this.toggle();
      else if (event.key === "ArrowRight") this.stopAnd("advance", 1);
      else if (event.key === "ArrowLeft") this.stopAnd("advance", -1);
      else if (event.key === "Home") this.stopAnd("seek", 0);
      else if (event.key === "End") this.stopAnd("seek", this.stage.length);
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
    // Python draws each chart at the size that the layout gave it.
    measure() {
      const pixels = (length) => Math.min(Math.max(length, 80), 4000);
      const sizes = {};
      for (const figure of this.$el.querySelectorAll("figure")) {
        sizes[figure.dataset.name] = [pixels(figure.clientWidth), pixels(figure.clientHeight)];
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
      const svg = new XMLSerializer().serializeToString(this.$el.querySelector(`[data-name="${slot}"] svg`));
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
