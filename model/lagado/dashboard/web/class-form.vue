<template>
  <div class="rule-form">
    <template v-for="[name, label, options, chosen] in form">
      <label :key="name" :for="'lagado-rule-' + name">{{ label }}</label>
      <select :id="'lagado-rule-' + name" :key="name + '-options'" @change="$emit('act', 'set_rule', name, $event.target.selectedIndex)">
        <option v-for="(text, at) in options" :key="at" :selected="at === chosen">{{ text }}</option>
      </select>
    </template>
  </div>
</template>

<script>
module.exports = { props: ["form"] };
</script>

<style>
.lagado .rule-form { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: center; gap: 0.7em; padding-block: 0.4em; }
</style>
