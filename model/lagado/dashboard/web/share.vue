<template>
  <div class="share">
    <template v-if="whole">
      <h2>Link</h2>
      <template v-if="panel.link">
        <p class="help">It restores these settings and this seed.</p>
        <div class="entry">
          <input ref="link" type="text" aria-label="Link" readonly :value="link" @focus="$event.target.select()" />
          <button class="plain" @click="copy">{{ copied === link ? "Copied" : "Copy" }}</button>
        </div>
      </template>
      <p v-else class="help">This network is too large for a link. Download the scenario instead.</p>
    </template>

    <h2>Open a file</h2>
    <p class="help">{{ panel.opens }}</p>
    <button class="plain wide" @click="browse(false)">Upload…</button>
    <button v-if="panel.table" class="plain wide" :title="panel.table.name" @click="$emit('act', 'show_table', true)">{{ panel.table.is_agent_table ? "Pick its sheet…" : "Pick its columns…" }}</button>
    <button v-if="panel.has_names" class="plain wide" @click="browse(true)">Add a table of agents…</button>
    <input ref="file" type="file" hidden @change="upload" />

    <h2>Download</h2>
    <div v-for="[name, label] in panel.files" :key="name" class="entry">
      <span>{{ label }}</span>
      <button class="link" :aria-label="'Download ' + name" @click="$emit('act', 'download', name)">{{ name.split(".")[1].toUpperCase() }}</button>
    </div>

    <h2 v-if="figures.length">Figures, as shown</h2>
    <div v-for="slot in figures" :key="slot" class="entry">
      <span>{{ label(slot) }}</span>
      <button v-for="format in ['png', 'svg']" :key="format" class="link" :aria-label="`Download ${slot}.${format}`" @click="$emit('figure', slot, format)">{{ format.toUpperCase() }}</button>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["panel", "whole", "slots"],
  data: () => ({ copied: "", isAgentTable: false }),
  computed: {
    link() {
      return `${location.origin}${location.pathname}#${this.panel.link}`;
    },
    figures() {
      return this.slots.split(" ").filter((slot) => slot && !slot.endsWith("empty"));
    },
  },
  methods: {
    label(slot) {
      const [, name, side] = slot.split("-");
      return name[0].toUpperCase() + name.slice(1) + (side ? ": " + this.panel.side_names["ab".indexOf(side)] : "");
    },
    copy() {
      // navigator.clipboard is missing on a page served to a class over plain HTTP.
      this.$refs.link.select();
      if (document.execCommand("copy")) this.copied = this.link;
    },
    browse(isAgentTable) {
      this.isAgentTable = isAgentTable;
      this.$refs.file.click();
    },
    upload({ target }) {
      if (target.files.length) this.$emit("upload", target.files[0], this.isAgentTable);
      target.value = "";
    },
  },
};
</script>
