// The alerts that stand, each under a subject. One is logged when it is raised, and owed to each channel until that has
// taken it. The book is in the notes and remembers a subject for a day after its alert ends, so that neither a restart
// nor a trouble that comes and goes sends it twice.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/alerts/channels.h"
#include "daemon/service/common/setup.h"
#include "daemon/store/notes.h"

namespace gimpsd::service {

// One try on one channel.
using Messenger = std::function<void(alerts::Channel, const status::Alert&, alerts::Channels::Done)>;

class AlertOutbox {
 public:
  using AlertNotes = std::map<std::string, store::AlertNote>;

  // `wake` asks the service for another step.
  AlertOutbox(const Setup& setup, AlertNotes& notes, Messenger messenger, Clock clock, Calendar calendar,
              std::function<void()> wake);

  // A state of affairs is raised anew before each sweep for as long as it holds. An event says how long it `lasts`.
  void raise(const std::string& subject, status::Alert alert, Seconds lasts = {});
  void sweep();
  void withdraw(const std::string& subject);

  void send_next();
  bool sending() const { return channels_[0].busy || channels_[1].busy; }

  std::vector<status::Alert> standing() const;  // the gravest first

 private:
  struct ChannelState {
    bool busy = false;
    unsigned failures = 0;
    Time next_try;
    std::string last_subject;
  };

  void send_next(alerts::Channel channel);

  const Setup& setup_;
  AlertNotes& notes_;
  Messenger messenger_;
  Clock clock_;
  Calendar calendar_;
  std::function<void()> wake_;
  std::set<std::string> raised_;          // since the last sweep
  std::array<ChannelState, 2> channels_;  // by channel
};

}  // namespace gimpsd::service
