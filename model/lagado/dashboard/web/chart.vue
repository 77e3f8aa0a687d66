<template>
  <figure :data-name="name" v-html="svg"></figure>
</template>

<script>
module.exports = {
  props: ["name", "svg"],
  mounted() {
    this.observer = new ResizeObserver(() => this.$emit("resize"));
    this.observer.observe(this.$el);
  },
  beforeDestroy() {
    this.observer.disconnect();
  },
};
</script>
