<template>
  <div v-if="panel.events.length" class="bar events">
    <ul aria-label="Events in this run">
      <li v-for="([step, text], at) in panel.events" :key="at">
        <span :title="text"><b>Step {{ step }}</b> {{ text }}</span>
        <button :aria-label="`Remove ${text}`" title="Remove" @click="$emit('act', 'remove_event', at)">×</button>
      </li>
    </ul>
    <button class="link" @click="$emit('act', 'leave_alone', 'compare')">Beside the run left alone</button>
    <button class="link" @click="$emit('act', 'leave_alone', 'paired')">Does it help?</button>
  </div>
</template>

<script>
module.exports = { props: ["stage", "panel", "notice"] };
</script>
