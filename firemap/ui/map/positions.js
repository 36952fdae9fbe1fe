// Reads a typed position: "-35.43, -71.67", "35,43 S 71,67 O", "35°25.8'S 71°40'W", "W 71 40 12 S 35 25 48".
const POSITION_PART = /[NSEWO]|[-+]?\d+(?:\.\d+)?/g; // O is west, as in French, Spanish and Portuguese
const POSITION_PUNCTUATION = /^[\s,;/:()°º˚'′’´"″”]*$/;

// Degrees, and perhaps minutes and seconds, with any hemisphere's letter. NaN if they make no angle.
function readAngle(parts) {
  const letter = parts.find((part) => isNaN(part));
  const written = parts.filter((part) => part !== letter);
  const isSixtieths = (part) => /^\d/.test(part) && part < 60;
  if (!written.slice(1).every(isSixtieths) || written.slice(0, -1).some((part) => part.includes("."))) return { degrees: NaN };
  const size = written.reduce((sum, part, place) => sum + Math.abs(part) / 60 ** place, 0);
  const isNegative = written[0].startsWith("-") || ["S", "W", "O"].includes(letter);
  return { degrees: isNegative ? -size : size, axis: letter && ("NS".includes(letter) ? "lat" : "lon") };
}

function splitInTwo(parts) {
  const pattern = parts.map((part) => (isNaN(part) ? "L" : "9")).join("");
  const halves = pattern.match(/^(9{1,3}L)9{1,3}L$/) ?? pattern.match(/^(L9{1,3})L9{1,3}$/) ?? pattern.match(/^(9{1,3})\1$/);
  return halves && [parts.slice(0, halves[1].length), parts.slice(halves[1].length)];
}

// What it may mean, as [lat, lon]: as written, and then, if no letter says otherwise, swapped or without its signs.
function readPosition(typed) {
  let words = typed.toUpperCase().replace(/[−–]/g, "-");
  const hasDecimalCommas = !words.includes(".") && words.match(/\d+/g)?.length > 2;
  if (hasDecimalCommas) words = words.replace(/(\d),(\d+)/g, "$1.$2");
  if (!POSITION_PUNCTUATION.test(words.replace(POSITION_PART, ""))) return [];
  const halves = splitInTwo(words.match(POSITION_PART) ?? []);
  if (!halves) return [];
  const [first, second] = halves.map(readAngle);
  if (first.axis && first.axis === second.axis) return [];
  const [lat, lon] = first.axis === "lon" ? [second.degrees, first.degrees] : [first.degrees, second.degrees];
  const readings = [[lat, lon]];
  if (!first.axis) readings.push([lon, lat], [lat, -Math.abs(lon)], [-Math.abs(lat), lon], [-Math.abs(lat), -Math.abs(lon)]);
  return readings.filter(([north, east]) => Math.abs(north) <= 90 && Math.abs(east) <= 360);
}

function positionInWords(lat, lon) {
  const east = L.Util.wrapNum(lon, [-180, 180], true);
  const degrees = (angle) => `${Math.abs(angle).toFixed(4).replace(".", reader.decimal)}°`;
  return `${degrees(lat)} ${lat < 0 ? tr("S") : tr("N")}, ${degrees(east)} ${east < 0 ? tr("W") : tr("E")}`;
}
