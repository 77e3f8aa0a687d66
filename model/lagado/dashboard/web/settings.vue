<template>
  <div>
    <component :is="{ more: 'details', group: 'fieldset' }[section.kind] || 'div'" v-for="section in sections" :key="section.id" :class="section.kind" :aria-label="section.name">
      <summary v-if="section.kind === 'more'">More settings</summary>
      <template v-if="section.kind === 'groups'">
        <h2>Groups</h2>
        <p class="help">Some agents with settings of their own.</p>
        <select class="wide" aria-label="Add a group" @change="$emit('act', 'add_group', taken($event))">
          <option value="" hidden>Add a group…</option>
          <option v-for="preset in panel.group_presets" :key="preset">{{ preset }}</option>
        </select>
      </template>
      <lagado-field v-for="field in section.fields" :key="panel.side + field.key" :field="field" :removable="field.differs" @commit="$emit('act', 'change', field.key, $event)"></lagado-field>
      <p v-if="section.kind === 'group'" class="pair">
        <select aria-label="What differs" @change="differ(taken($event))">
          <option value="" hidden>What differs…</option>
          <option v-for="field in section.same" :key="field.key" :value="field.key">{{ field.label }}</option>
        </select>
        <button class="link" @click="$emit('act', 'remove_group', section.at)">Remove group</button>
      </p>
    </component>
    <button class="plain wide" @click="$emit('act', 'restore_defaults')">Restore the defaults</button>
  </div>
</template>

<script>
module.exports = {
  props: ["panel"],
  computed: {
    sections() {
      const top = this.panel.form.filter((field) => !field.key.includes("."));
      return [
        { id: "basic", kind: "basic", fields: top.filter((field) => field.basic) },
        ...(this.panel.groups ? [{ id: "groups", kind: "groups", fields: [] }, ...this.panel.groups.map(this.group)] : []),
        { id: "more", kind: "more", fields: top.filter((field) => !field.basic) },
      ];
    },
  },
  methods: {
    // A group's first three fields are its name, size and placement. The rest show only where it differs.
    group(name, at) {
      const all = this.panel.form.filter((field) => field.key.startsWith(`group.${at}.`));
      const own = all.slice(3);
      const differing = own.filter((field) => field.text || field.remark?.bad).map((field) => ({ ...field, differs: true }));
      return { id: at, kind: "group", at, name, fields: [...all.slice(0, 3), ...differing], same: own.filter((field) => !field.text) };
    },
    differ(key) {
      const shared = this.panel.form.find((field) => field.key === key.split(".")[2]);
      this.$emit("act", "change", key, shared.text);
    },
    // A menu of things to add goes back to its prompt.
    taken({ target }) {
      const choice = target.value;
      target.value = "";
      return choice;
    },
  },
};
</script>
