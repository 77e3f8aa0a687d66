<template>
  <div class="field" :class="field.takes" :data-key="field.key">
    <button v-if="removable" class="link remove" :aria-label="'Remove ' + field.label" @click="commit('')">Remove</button>
    <label :for="id" :title="field.key">{{ field.label }}</label>
    <p class="help">{{ field.help }}</p>
    <div v-if="!(field.shut && tables)" class="inputs">
      <select v-if="field.choices.length" :id="field.takes === 'choice' && id" :aria-label="field.takes !== 'choice' && field.label + ': presets'" :value="preset" :disabled="field.shut" @change="choose">
        <option v-if="preset === own" :value="own" disabled>Your own</option>
        <option v-for="[label, value] in field.choices" :key="value" :value="value">{{ label }}</option>
      </select>
      <input v-if="field.slider" type="range" :aria-label="field.label + ': slider'" :min="field.slider[0]" :max="field.slider[1]" :step="field.slider[2]" :value="draft ?? field.text" :disabled="field.shut" @input="draft = $event.target.value" @change="commit($event.target.value)" />
      <component :is="tables ? 'textarea' : 'input'" v-if="field.takes !== 'choice'" :id="id" :type="!tables && 'text'" class="typed" rows="4" spellcheck="false" autocomplete="off" :value.prop="text" :disabled="field.shut" :aria-invalid="String(refused)" :aria-describedby="id + '-remark'" @input="draft = $event.target.value" @change="commit($event.target.value)" @blur="commit(draft)"></component>
      <span v-if="field.preview" class="preview" v-html="field.preview"></span>
    </div>
    <p v-if="field.note" class="help note">{{ field.note }}</p>
    <div :id="id + '-remark'" aria-live="polite">
      <p v-if="sent !== null" class="remark pending">Applying…</p>
      <p v-else-if="draft !== null" class="remark pending">Not applied yet: {{ tables ? "leave the box" : "press Enter" }}.</p>
      <p v-else-if="field.remark" class="remark" :class="{ bad: refused }">{{ field.remark.text }}</p>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["field", "removable"],
  data: () => ({ draft: null, sent: null, own: "your own" }), // typed text, and that which is on its way
  computed: {
    id: ({ _uid }) => `lagado-${_uid}`,
    tables: ({ field }) => field.takes === "tables",
    refused: ({ field }) => !!field.remark?.bad,
    text: ({ draft, refused, field }) => draft ?? (refused ? field.remark.typed : field.text),
    preset: ({ field, own }) => (field.choices.some(([, value]) => value === field.text) ? field.text : own),
  },
  watch: {
    field() {
      if (this.draft === this.sent) this.draft = null;
      this.sent = null;
    },
  },
  methods: {
    // The menu goes back to what is in force, so it never shows a choice that was refused.
    choose({ target }) {
      this.commit(target.value);
      target.value = this.preset;
    },
    commit(text) {
      if (text === null || text === this.sent) return;
      this.draft = this.sent = text;
      this.$emit("commit", text);
    },
  },
};
</script>
