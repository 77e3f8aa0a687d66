<template>
  <div class="bar batch">
    <div v-if="sweep" class="line">
      <label>Setting
        <select aria-label="Setting" :value="sweep.key" @change="$emit('act', 'set_sweep', $event.target.value)">
          <option v-for="[key, label] in sweep.keys" :key="key" :value="key">{{ label }}</option>
        </select>
      </label>
      <label class="values">{{ sweep.pattern }}
        <input v-model="values" type="text" @change="setValues" @keydown.enter.prevent="start" />
      </label>
    </div>
    <div class="line">
      <button class="strong run" @click="batch.running ? $emit('act', 'cancel') : start()">{{ batch.running ? "Cancel" : batch.caption }}</button>
      <label>Measure
        <select aria-label="Measure" :value="menu.value" @change="$emit('act', 'choose', menu.name, $event.target.value)">
          <option v-for="[name, label] in menu.options" :key="name" :value="name">{{ label }}</option>
        </select>
      </label>
      <progress v-if="batch.running" :value="batch.share" aria-label="Progress"></progress>
      <span class="picks">{{ batch.hint }}
        <button v-for="[name, trial] in batch.picks" :key="name" class="link" :aria-label="`Replay the ${name}`" @click="$emit('replay', trial)">{{ name }}</button>
      </span>
      <span v-show="batch.text" class="verdict" :class="{ answer: batch.picks }" role="status">{{ batch.text }}</span>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["stage", "panel"],
  data: () => ({ values: "" }),
  computed: {
    batch: ({ stage }) => stage.batch,
    menu: ({ panel }) => Object.values(panel.menus)[0],
    sweep: ({ panel }) => panel.sweep,
    given: ({ sweep }) => sweep && sweep.key + sweep.values,
  },
  watch: {
    given: {
      immediate: true,
      handler() {
        this.values = this.sweep?.values;
      },
    },
  },
  methods: {
    setValues() {
      if (this.values !== this.sweep.values) this.$emit("act", "set_sweep", this.sweep.key, this.values);
    },
    start() {
      if (this.sweep) this.setValues();
      this.$emit("act", "start_batch");
    },
  },
};
</script>
