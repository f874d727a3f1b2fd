// Suggests the browser's own time zone.
const zones = document.getElementById("id_timezone");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (!zones.value && [...zones.options].some((zone) => zone.value === own)) zones.value = own;
