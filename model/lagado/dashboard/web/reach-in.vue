<template>
  <details class="reach" :open="open || speaker !== null" @toggle="$emit('update:open', $event.target.open)">
    <summary>Reach in</summary>
    <div>
      <p class="help">Each becomes an event, from the next step on.</p>
      <template v-if="story && story.sources">
        <p class="pair">
          <button class="plain" @click="act('silence')">Silence her</button>
          <button class="plain" @click="act('lie')">Make her a liar</button>
          <button class="plain" @click="act('leave')" aria-label="Remove her">Remove</button>
        </p>
        <p class="pair">
          <button class="plain" @click="act('persuade')">Change her mind to</button>
          <input type="text" aria-label="Her new credence" :value="credence" @input="typed = $event.target.value" @keydown.enter="act('persuade')" />
        </p>
        <p v-if="others.length" class="pair">
          <button class="plain" @click="act(linked ? 'cut' : 'connect')">{{ linked ? "Cut her link from" : "Add a link from" }}</button>
          <select aria-label="Speaker" :value="other" @change="$emit('update:speaker', +$event.target.value)">
            <optgroup v-for="[label, agents] in others" :key="label" :label="label">
              <option v-for="agent in agents" :key="agent" :value="agent">{{ names[agent] }}</option>
            </optgroup>
          </select>
        </p>
      </template>
      <button class="plain wide" @click="$emit('act', 'reach_in', 'check')">Bring in a fact-checker</button>
      <p class="pair">
        <button class="plain" title="All become certain of the truth, and judge each source by its record" @click="$emit('act', 'reach_in', 'reveal')">Reveal the answer</button>
        <button class="plain" title="Trust stays, and credences start again. The answer is an even draw." @click="$emit('act', 'reach_in', 'ask')">Ask a new question</button>
      </p>
    </div>
  </details>
</template>

<script>
module.exports = {
  props: ["names", "story", "speaker", "open"],
  data: () => ({ typed: null }),
  computed: {
    credence() {
      return this.typed ?? (this.story.leans_to_p ? "0.01" : "0.99");
    },
    others() {
      const heard = new Set([this.story.agent, ...this.story.speakers]);
      const unheard = [...this.names.keys()].filter((agent) => !heard.has(agent) && !this.story.absent.includes(agent));
      return [["She hears", this.story.speakers], ["She does not hear", unheard]].filter(([, agents]) => agents.length);
    },
    other() {
      const chosen = this.speaker !== null && this.speaker !== this.story.agent && this.speaker < this.names.length && !this.story.absent.includes(this.speaker);
      return chosen ? this.speaker : this.others[0][1][0];
    },
    linked() {
      return this.story.speakers.includes(this.other);
    },
  },
  methods: {
    act(kind) {
      this.$emit("act", "reach_in", kind, this.story.agent, this.others.length ? this.other : 0, this.credence);
    },
  },
};
</script>
