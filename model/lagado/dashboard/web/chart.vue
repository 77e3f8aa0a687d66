<template>
  <figure :data-name="name">
    <svg v-if="drawing" :width="drawing.size[0]" :height="drawing.size[1]" v-bind="{ viewBox: '0 0 ' + drawing.size.join(' ') }" role="img" :aria-label="drawing.title" font-family="Roboto, Helvetica, Arial, sans-serif">
      <rect :width="drawing.size[0]" :height="drawing.size[1]" fill="#fff"></rect>
      <g v-for="(layer, at) in drawing.layers" :key="at" v-html="layer"></g>
    </svg>
    <div class="tools">
      <label v-if="menu">{{ menu.label }} ▾
        <select :aria-label="menu.label" :value="menu.value" @change="$emit('act', 'choose', menu.name, $event.target.value)">
          <option v-for="[value, text] in menu.options" :key="value" :value="value">{{ text }}</option>
        </select>
      </label>
      <button :class="presented ? 'shrink' : 'enlarge'" :aria-label="presented ? 'Back to all charts' : 'Present ' + name" :title="presented ? 'Back to all charts (Esc)' : `Present this chart (${shortcut})`" @click="$emit('present')"></button>
    </div>
  </figure>
</template>

<script>
module.exports = {
  props: ["name", "drawing", "menu", "shortcut", "presented"],
  mounted() {
    this.observer = new ResizeObserver(() => this.$emit("resize"));
    this.observer.observe(this.$el);
  },
  beforeDestroy() {
    this.observer.disconnect();
  },
};
</script>
