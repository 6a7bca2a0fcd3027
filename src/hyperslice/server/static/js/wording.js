// Numbers and addresses as people read them.

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// The server words its messages for the command line too. Here they name the page's controls.
const CONTROLS = [
  [/ \(--time\)/, "; give it more Seconds under Options"],
  [/^--include or --exclude/, "“Skip addresses like”"],
  [/ without --semantic,|; --semantic\S* .*|, and one without --time waits/g, ""],
  [/(?<=[ (])--(?=(allow-private|cookies|header|ignore-robots|render|timeout|\w+-limit)\b)/, "hyperslice serve --"],
];

export function plainly(message) {
  return CONTROLS.reduce((text, [flag, words]) => text.replace(flag, words), message);
}

export function sentence(message) {
  const text = plainly(message);
  const capital = /^[a-z]+\b(?![._:/-])/.test(text) ? text[0].toUpperCase() + text.slice(1) : text;
  return /[.?!]$/.test(capital) ? capital : `${capital}.`;
}

/** Without its scheme or text fragment, and with letters in place of their escapes. */
export function shortAddress(url) {
  const short = url.replace(/^https?:\/\/(www\.)?/, "").replace(/#?:~:.*/, "").replace(/\/$/, "");
  try {
    return decodeURI(short).replace(/\p{Cf}/gu, encodeURI);
  } catch {
    return short;
  }
}

/** A page's title often repeats its first heading, with the site's name added. */
export function repeats(title, heading) {
  const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");
  return plain(title).includes(plain(heading));
}

export function shorten(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("").trimEnd()}…` : text;
}

export function day(iso) {
  return new Date(iso).toLocaleDateString("en-GB", { dateStyle: "medium" });
}

export function ago(iso) {
  const minutes = (Date.now() - new Date(iso)) / 60_000;
  const [size, unit] = minutes >= 1440 ? [1440, "day"] : minutes >= 60 ? [60, "hour"] : [1, "minute"];
  return minutes < 1 ? "just now" : `${count(Math.floor(minutes / size), unit)} ago`;
}
