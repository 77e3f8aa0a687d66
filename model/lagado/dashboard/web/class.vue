<template>
  <div class="room" :class="[phase, { alone: !stage.charts.length }]">
    <p v-if="stage.refusal" class="notice bad" role="alert">
      <span>{{ stage.refusal }}</span>
    </p>

    <div v-if="phase === 'planning'" class="columns">
      <section class="card">
        <h2>The class is the society</h2>
        <p class="lead">Students play the agents on their phones, for about ten minutes. Then see whether they did better than the model.</p>
        <lagado-class-form :form="panel.rule_form" @act="act"></lagado-class-form>
        <button v-if="stage.is_served" class="strong major" @click="act('open_room')">Open the room</button>
        <p v-else class="note">Phones cannot reach a notebook. Run <code>lagado dashboard</code> to play.</p>
      </section>
      <section class="card">
        <h2>Is the jar mostly <b class="is-blue">blue</b> or mostly <b class="is-orange">orange</b>?</h2>
        <dl>
          <div v-for="[heading, text] in panel.rules" :key="heading"><dt>{{ heading }}</dt><dd>{{ text }}</dd></div>
        </dl>
      </section>
    </div>

    <div v-if="phase === 'lobby'" class="columns">
      <lagado-class-invitation class="card" :room="room" @act="act"></lagado-class-invitation>
      <section class="card">
        <h2>{{ editing ? "Settings" : "The rules" }} <button class="link" @click="editing = !editing">{{ editing ? "Show the rules" : "Change" }}</button></h2>
        <lagado-class-form v-if="editing" :form="panel.rule_form" @act="act"></lagado-class-form>
        <dl v-else>
          <div v-for="[heading, text] in panel.rules" :key="heading"><dt>{{ heading }}</dt><dd>{{ text }}</dd></div>
        </dl>
      </section>
      <section class="card">
        <h2 role="status">{{ room.students.length }} joined</h2>
        <lagado-class-students :room="room" @act="act"></lagado-class-students>
        <button class="strong major" @click="act('start_question')">Start</button>
        <button class="link" @click="close">{{ closeLabel }}</button>
      </section>
    </div>

    <template v-if="phase === 'round'">
      <div class="card progress">
        <h2>Round {{ room.round }} of {{ room.rounds }}<small v-if="room.question > 1">Question {{ room.question }}</small></h2>
        <p role="status">
          <span><b>{{ room.answered }} of {{ room.seated }}</b> have answered</span>
          <progress :value="room.answered" :max="room.seated || 1" aria-hidden="true"></progress>
        </p>
        <b v-if="room.seconds_left !== null" class="countdown" role="timer">{{ Math.ceil(room.seconds_left) }} s</b>
        <button class="strong major" @click="act('finish_round', room.turn)">{{ room.round < room.rounds ? "Next round" : "Reveal the jar" }}</button>
      </div>
      <div class="line">
        <select aria-label="Timer" @change="act('set_timer', $event.target.selectedIndex)">
          <option v-for="(text, at) in panel.timers" :key="at" :selected="at === room.timer">{{ text }}</option>
        </select>
        <button class="plain" @click="act('show_credences', !room.showing)">{{ room.showing ? "Hide" : "Show" }} the histogram and polarization</button>
        <span class="help">The class would take them as evidence.</span>
        <button class="link last" @click="close">{{ closeLabel }}</button>
      </div>
      <div v-if="!stage.charts.length" class="columns">
        <section class="card">
          <h2>Is the jar mostly <b class="is-blue">blue</b> or mostly <b class="is-orange">orange</b>?</h2>
          <lagado-class-students :room="room" @act="act"></lagado-class-students>
        </section>
        <lagado-class-invitation class="card small" :room="room" @act="act"></lagado-class-invitation>
      </div>
    </template>

    <div v-if="phase === 'revealed'" class="card outcome">
      <svg class="jar" viewBox="0 0 50 62" aria-hidden="true">
        <path d="M12 3h26v7q8 3 8 12v32q0 6-6 6H10q-6 0-6-6V22q0-9 8-12z" fill="#f2f4f6" stroke="#566270" stroke-width="2"></path>
        <circle v-for="at in 12" :key="at" :cx="13 + 12 * (at % 3)" :cy="11 + 10.5 * Math.ceil(at / 3)" r="4.8" :fill="(at % 4 === 2) === room.truth > 0 ? '#d55e00' : '#0072b2'"></circle>
      </svg>
      <h2 role="status">The jar was mostly <b :class="'is-' + truth">{{ truth }}</b></h2>
      <section v-if="room.values.length">
        <h3>Final credence in the truth</h3>
        <dl>
          <div v-for="(name, at) in ['Students', 'The model', 'Ideal observer']" :key="name"><dt>{{ name }}</dt><dd>{{ room.values[at] }}</dd></div>
        </dl>
      </section>
      <section v-if="room.best.length">
        <h3>Best scores</h3>
        <ol>
          <li v-for="[score, name] in room.best" :key="name"><bdi>{{ name }}</bdi> {{ score.toFixed(3) }}</li>
        </ol>
      </section>
      <button v-if="!room.closed && room.may_ask" class="strong major" @click="act('start_question')">Another question</button>
    </div>
    <div v-if="phase === 'closed'" class="card">
      <h2>The room is closed.</h2>
      <p v-if="panel.files.length">Download what you want to keep. A new room takes the place of this one.</p>
    </div>
    <div v-if="phase === 'revealed' || phase === 'closed'" class="line afterwards">
      <button v-for="[name, label] in panel.files" :key="name" class="link" :aria-label="'Download ' + name" @click="act('download', name)">{{ label }} ({{ name.split(".")[1].toUpperCase() }})</button>
      <span class="help">{{ room.band_note }}</span>
      <template v-if="room.closed">
        <span v-if="phase === 'revealed'" class="last">The room is closed.</span>
        <button class="plain" @click="act('leave_room')">New room</button>
      </template>
      <template v-else>
        <span class="help last">{{ waiting ? `${waiting} will join the next question. ` : "" }}Latecomers: {{ room.link }}</span>
        <button class="link" @click="close">{{ closeLabel }}</button>
      </template>
    </div>

    <!-- Last, so that it never moves a button under the pointer. -->
    <p v-for="name in room && !room.closed ? room.claims : []" :key="name" class="notice claim" role="alert">
      <span>A phone asks for the seat of <b>{{ name }}</b>. Is that really her?</span>
      <button class="plain" @click="act('decide_claim', name, true)">Let her back in</button>
      <button class="plain" @click="act('decide_claim', name, false)">Refuse</button>
    </p>
  </div>
</template>

<script>
module.exports = {
  props: ["stage", "panel"],
  data: () => ({ editing: false, closing: false }),
  computed: {
    room: ({ stage }) => stage.room,
    phase: ({ room }) => (!room ? "planning" : room.closed && room.phase !== "revealed" ? "closed" : room.phase),
    closeLabel: ({ closing }) => (closing ? "Really close the room?" : "Close the room"),
    truth: ({ room }) => (room.truth > 0 ? "blue" : "orange"),
    waiting: ({ room }) => room.students.filter(([, state]) => state === "waiting").length,
  },
  methods: {
    act(...message) {
      this.$emit("act", ...message);
    },
    close() {
      if (this.closing) this.act("close_room");
      else setTimeout(() => (this.closing = false), 5000);
      this.closing = !this.closing;
    },
  },
};
</script>

<style>
/* Sizes are in em, and so grow with the projector. */
.lagado .room { display: flex; flex-direction: column; gap: 8px; min-height: 0; font-size: clamp(14px, min(1.33cqw, 2.37vh), 30px); }
.lagado .room.alone { flex: 1; }
.lagado .room .columns { flex: 1; display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); grid-template-rows: minmax(0, 1fr); gap: 8px; min-height: 0; }
.lagado .room.lobby .columns { grid-template-columns: minmax(0, 1.55fr) minmax(0, 1.3fr) minmax(0, 0.95fr); }
.lagado .room.round .columns { grid-template-columns: minmax(0, 3fr) minmax(0, 1fr); }
.lagado .room .card { display: flex; flex-direction: column; gap: 0.6em; padding: 0.9em 1.1em; overflow-y: auto; border: 1px solid var(--line); border-radius: 8px; background: #fff; }
.lagado .room h2 { font: 600 1.5em/1.2 Georgia, "Liberation Serif", serif; }
.lagado .room h2 .link { float: right; font: 500 0.6em Roboto, Helvetica, Arial, sans-serif; }
.lagado .room .is-blue { color: #0067a3; }
.lagado .room .is-orange { color: #b84a00; }
.lagado .room .lead { padding: 0; }
.lagado .room code { padding: 0 0.2em; background: var(--paper); color: inherit; font-size: 0.95em; box-shadow: none; }
.lagado .room button.major { flex: none; margin-top: auto; padding: 0.45em 1.1em; font-size: 1.25em; }
.lagado .room dl { display: grid; gap: 0.6em; line-height: 1.3; }
.lagado .room.lobby dl { font-size: 1.08em; }
.lagado .room.planning dl { gap: 0.9em; font-size: 1.15em; }
.lagado .room dt { font-weight: 700; }
.lagado .room .line { font-size: 14px; }
.lagado .room .last { margin-left: auto; }
.lagado .room .claim { border-color: var(--event); background: #fdf4e0; }
.lagado .room :is(.progress, .outcome) { flex: none; flex-flow: row wrap; align-items: center; gap: 0.4em 1.8em; }
.lagado .room :is(.progress, .outcome) button.major { margin: 0; }
.lagado .room.round .columns > :first-child h2 { padding-block: 0.2em; font-size: 2.1em; }
.lagado .room .progress h2 { font-size: 2.6em; }
.lagado .room .progress small { display: block; color: var(--muted); font-size: 0.4em; }
.lagado .room .progress p { flex: 1 1 10em; font-size: 1.5em; font-variant-numeric: tabular-nums; }
.lagado .room .progress progress { display: block; width: 100%; }
.lagado .room .countdown { min-width: 2.2em; font-size: 2.6em; font-variant-numeric: tabular-nums; text-align: right; }
.lagado .room .outcome { gap: 0.4em 1.2em; padding-block: 0.3em; }
.lagado .room .outcome h2 { flex: 1 1 6em; font-size: 1.7em; }
.lagado .room .jar { height: 3.6em; margin-right: -0.7em; }
.lagado .room .outcome section { align-self: stretch; padding-left: 1.2em; border-left: 1px solid var(--line); }
.lagado .room h3 { color: var(--muted); font-size: 0.8em; font-weight: 400; line-height: 1.2; }
.lagado .room .outcome dl { grid-auto-flow: column; gap: 1em; }
.lagado .room .outcome dl div { display: flex; flex-direction: column-reverse; }
.lagado .room .outcome dd { font-size: 1.7em; font-weight: 700; line-height: 1.1; }
.lagado .room .outcome dt { font-size: 0.9em; font-weight: 400; }
.lagado .room .outcome ol { padding: 0; font-size: 0.9em; font-variant-numeric: tabular-nums; line-height: 1.15; list-style: none; }
.lagado .room .outcome li { display: flex; justify-content: space-between; gap: 0.6em; }
.lagado .room .outcome bdi { max-width: 7em; overflow: hidden; font-weight: 700; text-overflow: ellipsis; white-space: nowrap; }
.lagado .room .afterwards { margin-block: -4px; }
.lagado.presenting .room :is(.line, .outcome button) { display: none; }
@container (width > 880px) {
  .lagado .charts.class { grid-template-columns: repeat(2, minmax(0, 1fr)); }
}
@container (max-width: 880px) {
  .lagado .room.room .columns { display: flex; flex-direction: column; }
}
</style>
