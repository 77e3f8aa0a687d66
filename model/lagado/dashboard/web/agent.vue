<template>
  <div class="agent">
    <select aria-label="Agent" class="wide" :value="story ? story.agent : ''" @change="choose($event.target.value)">
      <option value="">Nobody is selected</option>
      <option v-for="(name, agent) in names" :key="agent" :value="agent">{{ name }}</option>
    </select>
    <p v-if="!story" class="lead">Choose an agent here, or click her dot, name or line in a chart, to see her reasons.</p>
    <p v-else-if="story.group" class="help">Group: <b>{{ story.group }}</b></p>
    <slot></slot>
    <template v-if="story">
      <div class="presentable">
        <div class="tools"><button class="enlarge" aria-label="Present her reports" title="Present" @click="$emit('present', 'story')"></button></div>
        <lagado-reports :story="story"></lagado-reports>
      </div>
      <template v-if="story.sources">
        <h2>Her trust in each source</h2>
        <p class="help">How reliable she thinks it is: dashed at the start, filled now.</p>
        <div class="sources" :class="{ few: story.pages === 1 && story.sources.length <= 4 }">
          <div v-for="(source, at) in story.sources" :key="at">
            <b :title="source.name">{{ source.name }}</b>
            <span>{{ source.trust }}</span>
            <div v-html="source.svg"></div>
          </div>
        </div>
        <p v-if="story.pages > 1" class="pager repeats">
          <button class="plain" :disabled="!story.page" @click="turn(-1)">Previous</button>
          <span>{{ story.page + 1 }} of {{ story.pages }}</span>
          <button class="plain" :disabled="story.page + 1 === story.pages" @click="turn(1)">Next</button>
        </p>
      </template>
    </template>
  </div>
</template>

<script>
module.exports = {
  props: ["names", "story"],
  methods: {
    choose(value) {
      this.$emit("act", "select", value === "" ? null : +value);
    },
    turn(pages) {
      this.$emit("act", "select", this.story.agent, this.story.page + pages);
    },
  },
};
</script>
