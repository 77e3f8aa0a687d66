<template>
  <div>
    <p v-if="!open" class="lead">{{ panel.introduction }} Press Play, or choose a lesson.</p>
    <article v-if="open" class="lesson">
      <h2>{{ open.title }}</h2>
      <p class="question">{{ open.question }}</p>
      <p v-if="panel.altered" class="remark pending">
        The settings have changed. <button class="link" @click="$emit('act', 'teach', open.name)">Restore the lesson</button>
      </p>
      <details v-for="(label, part) in parts" :key="open.name + part" :open="part === 'watch'">
        <summary>{{ label }}</summary>
        <p>{{ open[part] }}</p>
      </details>
    </article>
    <ol v-if="!open || panel.lessons.length > 1" class="lessons">
      <li v-for="(lesson, at) in panel.lessons" :key="lesson.name">
        <button :aria-current="String(lesson === open)" @click="choose(lesson)"><i aria-hidden="true">{{ at + 1 }}</i>{{ lesson.title }}</button>
      </li>
    </ol>
  </div>
</template>

<script>
module.exports = {
  props: ["panel"],
  data: () => ({ parts: { watch: "What to watch", why: "Why it happens", then: "What to try next" } }),
  computed: {
    open() {
      return this.panel.lessons.find((lesson) => lesson.name === this.panel.lesson);
    },
  },
  methods: {
    choose(lesson) {
      this.$emit("act", "teach", lesson.name);
      this.$el.parentElement.scrollTop = 0;
    },
  },
};
</script>
