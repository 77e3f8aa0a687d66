<template>
  <section class="bar picker" aria-label="Columns of the table">
    <div class="line">
      <h2>{{ table.name }}</h2>
      <label v-if="table.sheets.length > 1">Sheet
        <select v-model="at" aria-label="Sheet" @change="roles = {}">
          <option v-for="(each, at) in table.sheets" :key="at" :value="at">{{ each.sheet }}</option>
        </select>
      </label>
      <span v-if="!table.is_agent_table" class="help">Mark one column as Who, and those that name others as Whom. With none marked, they are told from the table.</span>
    </div>
    <div class="rows">
      <table>
        <tr v-if="!table.is_agent_table">
          <td v-for="(column, at) in sheet.columns" :key="at">
            <select :aria-label="'Use of ' + heading(column)" :value="roles[at] || ''" @change="mark(at, $event.target.value)">
              <option v-for="(label, role) in uses" :key="role" :value="role">{{ label }}</option>
            </select>
          </td>
        </tr>
        <tr><th v-for="(column, at) in sheet.columns" :key="at">{{ heading(column) }}</th></tr>
        <tr v-for="(row, at) in sheet.rows" :key="at">
          <td v-for="(cell, at) in row" :key="at" :class="{ used: roles[at] }">{{ cell }}</td>
        </tr>
      </table>
    </div>
    <div class="line">
      <template v-if="!table.is_agent_table">
        <select v-model="direction" aria-label="Who speaks">
          <option value="forward">Who speaks to Whom</option>
          <option value="reversed">Who listens to Whom</option>
          <option value="both">Both ways</option>
        </select>
        <label><input type="checkbox" :checked="nominations" :disabled="marked('target').length > 1" @change="ticked = $event.target.checked" /> Nominations: a cell may name nobody</label>
      </template>
      <button class="strong" :disabled="marked('source').length !== Math.min(marked('target').length, 1)" @click="read">Read it</button>
      <button class="plain" @click="$emit('act', 'show_table', false)">Close</button>
    </div>
  </section>
</template>

<script>
module.exports = {
  props: ["table"],
  data() {
    const uses = { "": "Not used", source: "Who", target: "Whom", weight: "Weight" };
    return { at: 0, roles: {}, ticked: false, direction: this.table.direction, uses }; // roles are by the column's place
  },
  computed: {
    sheet: ({ table, at }) => table.sheets[at],
    nominations() {
      return this.ticked || this.marked("target").length > 1;
    },
  },
  methods: {
    heading: (column) => (typeof column === "number" ? "Column " + column : column),
    marked(role) {
      return this.sheet.columns.filter((_, at) => this.roles[at] === role);
    },
    mark(at, role) {
      const others = Object.entries(this.roles).filter(([, its]) => its !== role || role === "target");
      this.roles = { ...Object.fromEntries(others), [at]: role };
    },
    read() {
      const [[source], targets, [weight]] = ["source", "target", "weight"].map(this.marked);
      const target = this.nominations && source !== undefined ? targets : targets[0];
      this.$emit("act", "read_table", { sheet: this.sheet.sheet ?? undefined, source, target, weight }, this.direction);
    },
  },
};
</script>

<style>
.lagado .picker { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding-block: 10px; }
.lagado .picker .rows { overflow-x: auto; }
.lagado .picker table { border-collapse: collapse; font-size: 13px; }
.lagado .picker :is(th, td) { max-width: 200px; padding: 1px 8px 1px 2px; overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap; }
.lagado .picker th { border-bottom: 1px solid var(--line); }
.lagado .picker .used { background: #fdf4e0; }
</style>
