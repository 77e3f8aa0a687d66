<template>
  <div>
    <component :is="basic ? 'div' : 'details'" v-for="basic in [true, false]" :key="String(basic)" :class="{ more: !basic }">
      <summary v-if="!basic">More settings</summary>
      <div v-for="field in form.filter((each) => each.basic === basic)" :key="field.key" class="field" :class="field.kind" :data-key="field.key">
        <label :for="id(field)" :title="field.key">{{ field.label }}</label>
        <p class="help">{{ field.help }}</p>
        <div class="inputs">
          <select v-if="field.choices.length" :id="field.kind === 'choice' && id(field)" :aria-label="field.kind !== 'choice' && field.label + ': presets'" :disabled="field.shut" @change="commit(field, $event.target.value)">
            <option v-if="!field.choices.some(([, value]) => value === field.text)" selected disabled>Your own</option>
            <option v-for="[label, value] in field.choices" :key="value" :value="value" :selected="value === field.text">{{ label }}</option>
          </select>
          <input v-if="field.slider" type="range" :aria-label="field.label + ': slider'" :min="field.slider[0]" :max="field.slider[1]" :step="field.slider[2]" :value="text(field)" :disabled="field.shut" @input="draft(field, $event)" @change="commit(field, $event.target.value)" />
          <component :is="field.kind === 'tables' ? 'textarea' : 'input'" v-if="field.kind !== 'choice'" :id="id(field)" class="typed" rows="4" spellcheck="false" autocomplete="off" :value.prop="text(field)" :disabled="field.shut" :aria-invalid="String(!!(field.remark && field.remark.bad))" :aria-describedby="id(field) + '-remark'" @input="draft(field, $event)" @change="commit(field, $event.target.value)" @blur="commit(field, drafts[field.key])"></component>
          <span v-if="field.preview" class="preview" v-html="field.preview"></span>
        </div>
        <p v-if="field.note" class="help note">{{ field.note }}</p>
        <div :id="id(field) + '-remark'" aria-live="polite">
          <p v-if="field.key in drafts" class="remark pending">{{ pending(field) }}</p>
          <p v-else-if="field.remark" class="remark" :class="{ bad: field.remark.bad }">{{ field.remark.text }}</p>
        </div>
      </div>
    </component>
    <button class="plain wide" @click="$emit('act', 'restore_defaults')">Restore the defaults</button>
  </div>
</template>

<script>
module.exports = {
  props: ["form"],
  data: () => ({ drafts: {}, sent: {} }), // typed text, and those of the drafts that are on their way
  watch: {
    form() {
      for (const [key, text] of Object.entries(this.sent)) {
        if (this.drafts[key] === text) this.$delete(this.drafts, key);
      }
      this.sent = {};
    },
  },
  methods: {
    id(field) {
      return `lagado-${this._uid}-${field.key}`;
    },
    text(field) {
      return this.drafts[field.key] ?? (field.remark && field.remark.bad ? field.remark.typed : field.text);
    },
    pending(field) {
      if (field.key in this.sent) return "Applying…";
      return `Not applied yet: ${field.kind === "tables" ? "leave the box" : "press Enter"}.`;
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
