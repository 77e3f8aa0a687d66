<template>
  <div>
    <!-- The list comes first, so that it stays under the pointer whatever opens. -->
    <ol class="lessons">
      <li v-for="(lesson, at) in panel.lessons" :key="lesson.name">
        <h2 v-if="lesson.part">{{ lesson.part }}</h2>
        <button :aria-current="String(lesson === open)" @click="$emit('act', 'teach', lesson.name)"><i aria-hidden="true">{{ at + 1 }}</i>{{ lesson.title }}</button>
      </li>
    </ol>
    <article class="lesson">
      <template v-if="open">
        <p class="question">{{ open.question }}</p>
        <p v-if="panel.altered" class="remark pending">
          The settings have changed. <button class="link" @click="$emit('act', 'teach', open.name)">Restore the lesson</button>
        </p>
        <details v-for="(label, part) in parts" :key="open.name + part" :open="part === 'watch'">
          <summary @click="bringIntoView">{{ label }}</summary>
          <p>{{ open[part] }}</p>
        </details>
      </template>
      <details class="presentable" :key="String(!open)" :open="!open">
        <summary @click="bringIntoView">The model in four sentences</summary>
        <div class="tools"><button class="enlarge" aria-label="Present the four sentences" title="Present" @click="$emit('present', 'model')"></button></div>
        <p v-for="sentence in panel.model" :key="sentence">{{ sentence }}</p>
      </details>
      <p v-if="!open" class="lead">Press Play, or choose a lesson.</p>
    </article>
  </div>
</template>

<script>
module.exports = {
  props: ["panel"],
  data: () => ({ parts: { watch: "What to watch", outcome: "What happens", why: "Why it happens", then: "What to try next" } }),
  methods: {
    bringIntoView({ target }) {
      requestAnimationFrame(() => target.parentNode.scrollIntoView({ block: "nearest" }));
    },
  },
  computed: {
    open() {
      return this.panel.lessons.find((lesson) => lesson.name === this.panel.lesson);
    },
  },
};
</script>
