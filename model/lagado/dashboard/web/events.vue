<template>
  <div class="bar events">
    <b v-if="side" class="tag">{{ side.toUpperCase() }}</b>
    <ul :aria-label="side ? `Events on side ${side.toUpperCase()}` : 'Events in this run'">
      <li v-for="([step, text], at) in events" :key="at">
        <span :title="text"><b>Step {{ step }}</b> {{ text }}</span>
        <button :aria-label="`Remove ${text}`" title="Remove" @click="act('remove_event', at)">×</button>
      </li>
    </ul>
    <button v-for="[view, label] in tests" :key="view" class="link" @click="act('try_without_events', view)">{{ label }}</button>
  </div>
</template>

<script>
module.exports = {
  props: ["events", "side", "tests"], // `side` is given where the two sides have different events.
  methods: {
    act(...message) {
      if (this.side) this.$emit("act", "turn_to", this.side);
      this.$emit("act", ...message);
    },
  },
};
</script>
