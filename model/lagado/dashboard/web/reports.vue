<template>
  <div class="story">
    <p class="question">{{ story.summary }}</p>
    <ul v-if="story.reports && story.reports.length" class="reports" tabindex="0" aria-label="Her reports">
      <li v-for="(report, at) in story.reports" :key="at" :class="report.claim">{{ report.text }} <span class="sum">{{ report.sum }}</span></li>
    </ul>
    <p v-if="story.rule" class="help">{{ story.rule }}</p>
  </div>
</template>

<script>
module.exports = { props: ["story"] };
</script>
