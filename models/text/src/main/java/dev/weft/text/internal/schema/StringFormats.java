package dev.weft.text.internal.schema;

import java.util.Map;

/** The formats of strings, as patterns. Each covers the usual spellings, and nothing that the format's standard forbids. */
final class StringFormats {
    private static final String LEAP = "([2468][048]|[13579][26])";
    private static final String DATE =
            "([1-9]\\d{3}-((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
                    + "|([1-9]\\d(0[48]|" + LEAP + ")|" + LEAP + "00)-02-29)";
    private static final String CLOCK = "([01]\\d|2[0-3]):[0-5]\\d";
    private static final String TIME = CLOCK + ":[0-5]\\d(\\.\\d{1,9})?(Z|[+-](0\\d|1[0-4]):[0-5]\\d)";
    private static final String HOST = "([a-z\\d]{1,20}(-[a-z\\d]{1,12}){0,2}\\.){1,4}[a-z]{2,12}";
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final String URI_CHARACTER = "([\\w.~!$&'()*+,;=:@/?-]|%[\\dA-F]{2})";

    static final Map<String, String> PATTERNS = Map.of(
            "date",
            DATE,
            "time",
            TIME,
            "date-time",
            DATE + "T" + TIME,
            "uuid",
            "[\\da-fA-F]{8}(-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}",
            "hostname",
            HOST,
            "email",
            "[\\w+-]{1,20}(\\.[\\w+-]{1,20}){0,2}@" + HOST,
            "ipv4",
            OCTET + "(\\." + OCTET + "){3}",
            "uri",
            "https?://" + HOST + "(:[1-9]\\d{1,3})?(/" + URI_CHARACTER + "*)?(#" + URI_CHARACTER + "*)?");

    private StringFormats() {}
}
