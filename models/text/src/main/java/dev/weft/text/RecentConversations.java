package dev.weft.text;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * The last few conversations of callers who keep their own history, so that their next turns find a cache. Only a caller
 * who brings all the turns of one gets it. They give way when the heap is short.
 */
final class RecentConversations {
    private static final int KEPT = 4;

    private final Deque<SoftReference<Conversation>> idle = new ArrayDeque<>();

    synchronized Optional<Conversation> take(List<ChatTurn> turns) {
        for (SoftReference<Conversation> reference : idle) {
            Conversation conversation = reference.get();
            if (conversation != null && conversation.turns().equals(turns)) {
                idle.remove(reference);
                return Optional.of(conversation);
            }
        }
        return Optional.empty();
    }

    synchronized void keep(Conversation conversation) {
        idle.addFirst(new SoftReference<>(conversation));
        closeBeyond(KEPT);
    }

    synchronized void closeBeyond(int count) {
        while (idle.size() > count) {
            Optional.ofNullable(idle.removeLast().get()).ifPresent(Conversation::close);
        }
    }
}
