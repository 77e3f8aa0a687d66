<template>
  <div>
    <component :is="{ more: 'details', group: 'fieldset' }[section.kind] || 'div'" v-for="section in sections" :key="section.id" :class="section.kind" :aria-label="section.name">
      <summary v-if="section.kind === 'more'">More settings</summary>
      <template v-if="section.kind === 'groups'">
        <h2>Groups</h2>
        <p class="help">Some agents with settings of their own.</p>
        <select class="wide" aria-label="Add a group" @change="$emit('act', 'add_group', taken($event, ''))">
          <option value="" hidden>Add a group…</option>
          <option v-for="preset in panel.group_presets" :key="preset">{{ preset }}</option>
        </select>
      </template>
      <div v-for="field in section.fields" :key="field.key" class="field" :class="field.takes" :data-key="field.key">
        <button v-if="field.differs" class="link remove" :aria-label="'Remove ' + field.label" @click="commit(field, '')">Remove</button>
        <label :for="id(field)" :title="field.key">{{ field.label }}</label>
        <p class="help">{{ field.help }}</p>
        <div v-if="!(field.shut && field.takes === 'tables')" class="inputs">
          <select v-if="field.choices.length" :id="field.takes === 'choice' && id(field)" :aria-label="field.takes !== 'choice' && field.label + ': presets'" :value="preset(field)" :disabled="field.shut" @change="commit(field, taken($event, preset(field)))">
            <option v-if="preset(field) === own" :value="own" disabled>Your own</option>
            <option v-for="[label, value] in field.choices" :key="value" :value="value">{{ label }}</option>
          </select>
          <input v-if="field.slider" type="range" :aria-label="field.label + ': slider'" :min="field.slider[0]" :max="field.slider[1]" :step="field.slider[2]" :value="drafts[field.key] ?? field.text" :disabled="field.shut" @input="draft(field, $event)" @change="commit(field, $event.target.value)" />
          <component :is="field.takes === 'tables' ? 'textarea' : 'input'" v-if="field.takes !== 'choice'" :id="id(field)" :type="field.takes !== 'tables' && 'text'" class="typed" rows="4" spellcheck="false" autocomplete="off" :value.prop="text(field)" :disabled="field.shut" :aria-invalid="String(refused(field))" :aria-describedby="id(field) + '-remark'" @input="draft(field, $event)" @change="commit(field, $event.target.value)" @blur="commit(field, drafts[field.key])"></component>
          <span v-if="field.preview" class="preview" v-html="field.preview"></span>
        </div>
        <p v-if="field.note" class="help note">{{ field.note }}</p>
        <div :id="id(field) + '-remark'" aria-live="polite">
          <p v-if="field.key in drafts" class="remark pending">{{ pending(field) }}</p>
          <p v-else-if="field.remark" class="remark" :class="{ bad: field.remark.bad }">{{ field.remark.text }}</p>
        </div>
      </div>
      <p v-if="section.kind === 'group'" class="pair">
        <select aria-label="What differs" @change="differ(taken($event, ''))">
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
  data: () => ({ drafts: {}, sent: {}, own: "your own" }), // typed text, and those of the drafts that are on their way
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
  watch: {
    panel() {
      for (const [key, text] of Object.entries(this.sent)) {
        if (this.drafts[key] === text) this.$delete(this.drafts, key);
      }
      this.sent = {};
    },
  },
  methods: {
    // A group's first three fields are its name, size and placement. The rest show only where it differs.
    group(name, at) {
      const all = this.panel.form.filter((field) => field.key.startsWith(`group.${at}.`));
      const traits = all.slice(3);
      const differing = traits.filter((field) => field.text || this.refused(field)).map((field) => ({ ...field, differs: true }));
      return { id: at, kind: "group", at, name, fields: [...all.slice(0, 3), ...differing], same: traits.filter((field) => !field.text) };
    },
    differ(key) {
      const shared = this.panel.form.find((field) => field.key === key.split(".")[2]);
      this.$emit("act", "change", key, shared.text);
    },
    id(field) {
      return `lagado-${this._uid}-${field.key}`;
    },
    refused(field) {
      return !!field.remark && field.remark.bad;
    },
    text(field) {
      return this.drafts[field.key] ?? (this.refused(field) ? field.remark.typed : field.text);
    },
    preset(field) {
      return field.choices.some(([, value]) => value === field.text) ? field.text : this.own;
    },
    // A menu goes back to what is in force, so it never shows a choice that was refused.
    taken({ target }, inForce) {
      const choice = target.value;
      target.value = inForce;
      return choice;
    },
    pending(field) {
      if (field.key in this.sent) return "Applying…";
      return `Not applied yet: ${field.takes === "tables" ? "leave the box" : "press Enter"}.`;
    },
    draft(field, event) {
      this.$set(this.drafts, field.key, event.target.value);
    },
    commit(field, text) {
      if (text === undefined || this.sent[field.key] === text) return;
      this.$set(this.drafts, field.key, text);
      this.$set(this.sent, field.key, text);
      this.$emit("act", "change", field.key, text);
    },
  },
};
</script>
