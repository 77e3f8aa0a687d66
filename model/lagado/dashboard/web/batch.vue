<template>
  <div class="bar batch">
    <div v-if="view === 'sweep'" class="line">
      <label>Setting
        <select aria-label="Setting" :value="controls.key" @change="$emit('act', 'choose_sweep', $event.target.value)">
          <option v-for="[key, label] in controls.keys" :key="key" :value="key">{{ label }}</option>
        </select>
      </label>
      <label class="values">{{ controls.pattern }}
        <input v-model="values" type="text" :aria-invalid="String(!!controls.fault)" @keydown.enter="start" />
      </label>
    </div>
    <p v-if="view === 'sweep' && controls.fault" class="remark bad" role="alert">{{ controls.fault }}</p>
    <div class="line">
      <button class="strong run" @click="batch.running ? $emit('act', 'cancel') : start()">{{ caption }}</button>
      <label>Measure
        <select aria-label="Measure" :value="controls.measure" @change="$emit('act', 'choose_measure', $event.target.value)">
          <option v-for="[name, label] in controls.measures" :key="name" :value="name">{{ label }}</option>
        </select>
      </label>
      <progress v-if="batch.running" :value="batch.share" aria-label="Progress"></progress>
      <span class="verdict" role="status">{{ batch.text }}</span>
      <span v-if="batch.picks && batch.picks.length" class="picks">Replay the
        <button v-for="[name, trial] in batch.picks" :key="name" class="link" :aria-label="`Replay the ${name}`" @click="$emit('replay', trial)">{{ name }}</button>
      </span>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["view", "batch", "controls"],
  data() {
    return { values: this.controls.values };
  },
  computed: {
    caption() {
      if (this.batch.running) return "Cancel";
      return this.view === "sweep" ? "Run the sweep" : `Run ${this.batch.trials.toLocaleString("en")} trials`;
    },
    given() {
      return this.controls.key + this.controls.values;
    },
  },
  watch: {
    given() {
      this.values = this.controls.values;
    },
  },
  methods: {
    start() {
      if (this.view === "sweep") this.$emit("act", "run_sweep", this.values);
      else this.$emit("act", "run_trials");
    },
  },
};
</script>
