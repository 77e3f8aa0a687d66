<template>
  <figure :data-name="name">
    <svg v-if="drawing" :width="drawing.size[0]" :height="drawing.size[1]" :viewBox="'0 0 ' + drawing.size.join(' ')" role="img" :aria-label="drawing.title" font-family="Roboto, Helvetica, Arial, sans-serif">
      <rect :width="drawing.size[0]" :height="drawing.size[1]" fill="#fff"></rect>
      <g v-for="(layer, at) in drawing.layers" :key="at" v-html="layer"></g>
    </svg>
  </figure>
</template>

<script>
module.exports = {
  props: ["name", "drawing"],
  mounted() {
    this.observer = new ResizeObserver(() => this.$emit("resize"));
    this.observer.observe(this.$el);
  },
  beforeDestroy() {
    this.observer.disconnect();
  },
};
</script>
