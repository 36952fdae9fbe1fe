// The day slider and play button, over a strip of the season's daily fires.
const DATE_FIELDS = { weekday: "short", day: "numeric", month: "short", year: "numeric", timeZone: "UTC" };
const SHAPES = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  previous: "M10.5 2L12 3.5 7.5 8 12 12.5 10.5 14l-6-6z",
  next: "M5.5 2L4 3.5 8.5 8 4 12.5 5.5 14l6-6z",
};

const DaySlider = L.Control.extend({
  options: { position: "bottomleft" },

  initialize(group) {
    this.group = group;
    this.dateFormat = new Intl.DateTimeFormat([reader.language, "en-GB"], DATE_FIELDS);
  },

  onAdd() {
    const { group } = this;
    const bar = L.DomUtil.create("div", "day-slider");
    const button = (shape) => `<button class="${shape}"><svg viewBox="0 0 16 16"><path d="${SHAPES[shape]}"/></svg></button>`;
    bar.innerHTML = `
      ${button("play")}${button("previous")}${button("next")}
      <output></output>
      <div class="track"><svg preserveAspectRatio="none"><path/></svg><input type="range"></div>
      <select></select>`;
    this.part = (selector) => bar.querySelector(selector);
    nameControl(this.part(".play"), tr("Play"));
    nameControl(this.part(".previous"), tr("Previous day"));
    nameControl(this.part(".next"), tr("Next day"));
    this.part("input").ariaLabel = tr("Day");
    this.part("select").ariaLabel = tr("Speed of play");
    this.part("select").append(new Option(tr("Slow"), 4), new Option(tr("Quick"), 12), new Option(tr("Fast"), 60));
    this.part(".play").onclick = () => group.play(!group.playing);
    this.part(".previous").onclick = () => group.setDay(group.day - 1);
    this.part(".next").onclick = () => group.setDay(group.day + 1);
    this.part("input").oninput = (event) => group.setDay(Number(event.target.value));
    this.part("select").onchange = (event) => {
      group.daysPerSecond = Number(event.target.value);
      group.announce("change");
    };
    L.DomEvent.disableClickPropagation(bar).disableScrollPropagation(bar);
    L.DomEvent.on(bar, "mousemove keydown", L.DomEvent.stopPropagation);
    return bar;
  },

  show(firesByDay) {
    const { day, playing, daysPerSecond, channels } = this.group;
    const { firstDay, lastDay } = channels.view;
    const date = this.dateFormat.format(day * 86400000).replace(",", "");
    Object.assign(this.part("input"), { min: firstDay, max: lastDay, value: day, ariaValueText: date });
    this.part("output").textContent = date;
    this.part("select").value = daysPerSecond;
    if (playing !== this.playing) {
      this.playing = playing;
      nameControl(this.part(".play"), playing ? tr("Pause") : tr("Play"));
      this.part(".play path").setAttribute("d", playing ? SHAPES.pause : SHAPES.play);
    }
    if (firesByDay !== this.firesByDay || firstDay !== this.firstDay) {
      Object.assign(this, { firesByDay, firstDay });
      const days = [...firesByDay].map(([when, fires]) => [when - firstDay, fires.length]);
      const most = Math.max(1, ...days.map(([, count]) => count));
      this.part(".track svg").setAttribute("viewBox", `0 0 ${lastDay - firstDay + 1} ${most}`);
      this.part(".track path").setAttribute("d", days.map(([at, count]) => `M${at} ${most}v${-count}h1v${count}z`).join(""));
    }
  },
});
